"""The formats that a model must answer in. Reasoning stands before each verdict, since a model writes in order."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

from scoring.model import reviews
from scoring.model.agents import CHOOSERS, MOST_BEHAVIORS, Agent, Behavior
from scoring.model.extra_work import Proposal
from scoring.model.opinions import BehaviorCoverage, Opinion

Verdict = Literal["PASS", "WARNING", "FAIL", "UNKNOWN"]
# A small model that is free to ramble uses up its tokens inside one string.
LONGEST_STRING = 300
LONGEST_CODE = 1500
MOST_FINDINGS = 6


def _at_most(count: int) -> Any:
    """Asked of the model, but an answer with more is not thrown away."""
    return Field(json_schema_extra={"maxItems": count})


def _first(count: int) -> AfterValidator:
    """Not every service keeps to the limits in a schema, or takes them at all."""
    return AfterValidator(lambda items: items[:count])


def _shortened(text: str, validation: ValidationInfo) -> str:
    if validation.context and validation.context["bound_strings"] and len(text) > LONGEST_STRING:
        return text[: LONGEST_STRING - 1] + "…"
    return text


# A quote or an edit is never shortened, since that would change what it proves or does.
Prose = Annotated[str, AfterValidator(_shortened)]


class Strict(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class Quote(Strict):
    field: Literal["fine_grained_reqs", "excutable_test_test_case", "excutable_test_step_code"]
    quote: str

    def evidence(self) -> reviews.Evidence:
        return reviews.Evidence(field=reviews.Field(self.field), quote=self.quote)


class Finding(Strict):
    criterion: Prose
    evidence: Annotated[list[Quote], _at_most(3), _first(3)]
    reasoning: Prose
    status: Verdict
    severity: Literal["info", "minor", "major", "critical"]
    confidence: float
    suggested_fix: Prose | None

    def finding(self) -> reviews.Finding:
        changes = {
            "evidence": [quote.evidence() for quote in self.evidence],
            "confidence": min(1, max(0, self.confidence)),
        }
        return reviews.Finding.model_validate(dict(self) | changes)


def _gravest(findings: list[Finding]) -> list[Finding]:
    """As many as are allowed, so that cutting the list cannot turn a failure into a pass."""
    if len(findings) <= MOST_FINDINGS:
        return findings

    def gravity(finding: Finding) -> tuple[int, int]:
        status = ("PASS", "UNKNOWN", "WARNING", "FAIL").index(finding.status)
        return status, list(reviews.Severity).index(reviews.Severity(finding.severity))

    return sorted(findings, key=gravity, reverse=True)[:MOST_FINDINGS]


class Review(Strict):
    findings: Annotated[list[Finding], _at_most(MOST_FINDINGS), AfterValidator(_gravest)]

    def opinion(self) -> Opinion:
        return Opinion(findings=tuple(finding.finding() for finding in self.findings))


class Coverage(Strict):
    behavior_id: str
    evidence: Annotated[list[Quote], _at_most(2), _first(2)]
    reasoning: Prose
    status: Verdict


class SuiteReview(Review):
    behaviors: list[Coverage]

    def opinion(self) -> Opinion:
        coverage = [
            BehaviorCoverage.model_validate(dict(said) | {"evidence": [quote.evidence() for quote in said.evidence]})
            for said in self.behaviors
        ]
        return super().opinion().model_copy(update={"coverage": tuple(coverage)})


class Promise(Strict):
    quote: str
    statement: Prose


class Contract(Strict):
    behaviors: Annotated[list[Promise], _at_most(MOST_BEHAVIORS), _first(MOST_BEHAVIORS)]

    def opinion(self) -> Opinion:
        return Opinion(contract=tuple(Behavior(behavior_id="", **dict(promise)) for promise in self.behaviors))


class Choice(Strict):
    reasoning: Prose
    choice: Literal["A", "B", "tie"]

    def opinion(self) -> Opinion:
        return Opinion(choice=self.choice)


class Edit(Strict):
    file: str
    before: str
    after: str


class Edits(Strict):
    reason: Prose
    replacements: Annotated[list[Edit], _at_most(6)]

    def opinion(self) -> Opinion:
        return Opinion(proposal=Proposal.model_validate(self.model_dump()))


FORMATS: dict[Agent, type[Review | Contract | Choice | Edits]] = dict.fromkeys(Agent, Review)
FORMATS |= dict.fromkeys(CHOOSERS, Choice)
FORMATS |= {Agent.REQUIREMENT: Contract, Agent.SUITE_COVERAGE: SuiteReview, Agent.TEST_WRITER: Edits}


@cache
def schema_of(agent: Agent, *, behaviors: int = 0, bound_strings: bool = False) -> dict[str, Any]:
    """`behaviors` is the length of the contract. Local servers enforce `maxLength`; OpenAI may refuse it."""
    schema = FORMATS[agent].model_json_schema()
    if agent is Agent.SUITE_COVERAGE:
        schema["properties"]["behaviors"]["maxItems"] = max(1, behaviors)
    fields = [field for part in (schema, *schema.get("$defs", {}).values()) for field in part["properties"].values()]
    options = [option for field in fields for option in field.get("anyOf", ())]
    for field in fields + options:
        if bound_strings and field.get("type") == "string" and "enum" not in field:
            field["maxLength"] = LONGEST_CODE if field.get("title") in ("Before", "After") else LONGEST_STRING
    return schema


def without_limits(schema: Any) -> Any:
    """A copy for a service that refuses limits on the length of lists and strings."""
    if isinstance(schema, list):
        return [without_limits(part) for part in schema]
    if isinstance(schema, dict):
        return {name: without_limits(part) for name, part in schema.items() if name not in ("maxItems", "maxLength")}
    return schema
