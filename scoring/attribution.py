"""Whose fault a baseline's outcome is: an ordered list of named rules, of which the first to apply decides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from scoring.formulas import Gate
from scoring.runs import Outcome, Run
from scoring.values import Value

Effect = Literal["pass", "penalize", "neutral", "unknown"]


class Origin(StrEnum):
    NO_FAILURE = "no_failure"
    TEST_DEFECT = "test_defect"
    APPLICATION_DEFECT = "application_defect"
    ENVIRONMENT_ISSUE = "environment_issue"
    EVALUATOR_ISSUE = "evaluator_issue"
    CONTRACT_OR_DATASET_MISMATCH = "contract_or_dataset_mismatch"
    INDETERMINATE = "indeterminate"

    @property
    def runtime_score(self) -> float | None:
        return {Origin.NO_FAILURE: 1.0, Origin.TEST_DEFECT: 0.0}.get(self)

    @property
    def effect(self) -> Effect:
        effects: dict[Origin, Effect] = {
            Origin.NO_FAILURE: "pass",
            Origin.TEST_DEFECT: "penalize",
            Origin.INDETERMINATE: "unknown",
        }
        return effects.get(self, "neutral")


class Attribution(Value):
    origin: Origin
    test_quality_effect: Effect
    confidence: float
    reasoning: str
    signals: tuple[str, ...]
    """The name of the rule that decided."""


@dataclass(frozen=True)
class Rule:
    name: str
    origin: Origin
    reasoning: str
    applies: Callable[[Run, Sequence[Gate]], bool]


RULES = (
    Rule(
        "environment_error",
        Origin.ENVIRONMENT_ISSUE,
        "The test could not be run on this machine.",
        lambda run, _: run.outcome is Outcome.ENV_ERROR,
    ),
    Rule("passed", Origin.NO_FAILURE, "The test passed.", lambda run, _: run.passed),
    Rule(
        "does_not_parse_or_bind",
        Origin.TEST_DEFECT,
        "The test does not parse or bind, so it cannot pass on any application.",
        lambda _, static_gates: bool(static_gates),
    ),
    Rule(
        "no_decisive_evidence",
        Origin.INDETERMINATE,
        "Nothing shows whether the test or the application is at fault.",
        lambda _run, _gates: True,
    ),
)


def attribute(run: Run, static_gates: Sequence[Gate]) -> Attribution:
    rule = next(rule for rule in RULES if rule.applies(run, static_gates))
    return Attribution(
        origin=rule.origin,
        test_quality_effect=rule.origin.effect,
        confidence=0.0 if rule.origin is Origin.INDETERMINATE else 1.0,
        reasoning=rule.reasoning,
        signals=(rule.name,),
    )
