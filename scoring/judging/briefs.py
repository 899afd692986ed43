"""What each agent is shown. No brief holds another reviewer's findings."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from scoring.inventory import Test
from scoring.reviews import Evidence, Field
from scoring.static.facts import StaticFacts
from scoring.strengthening.errands import Commission
from scoring.studies.pairings import Pairing
from scoring.values import Value

MOST_BEHAVIORS = 6


class Judge(StrEnum):
    MODEL = "model"
    RULES = "rules"
    NONE = "none"


class Agent(StrEnum):
    REQUIREMENT = "requirement"
    BDD_TRACEABILITY = "bdd_traceability"
    STEP_CODE = "step_code"
    ORACLE_CRITIC = "oracle_critic"
    SUITE_COVERAGE = "suite_coverage"
    WHICH_IS_BETTER = "which_is_better"
    WHICH_IS_THE_REFERENCE = "which_is_the_reference"
    TEST_WRITER = "test_writer"


DIMENSIONS = {
    Agent.BDD_TRACEABILITY: "spec_alignment",
    Agent.STEP_CODE: "step_traceability",
    Agent.ORACLE_CRITIC: "oracle_strength",
    Agent.SUITE_COVERAGE: "suite_adequacy",
}
CHOOSERS = (Agent.WHICH_IS_BETTER, Agent.WHICH_IS_THE_REFERENCE)
TEST_REVIEWERS = (Agent.BDD_TRACEABILITY, Agent.STEP_CODE, Agent.ORACLE_CRITIC)


class Behavior(Value):
    """One independent thing that a requirement promises and a test could observe."""

    behavior_id: str
    statement: str
    quote: str = ""
    """The words of the requirement that it rests on."""


Contract = tuple[Behavior, ...]


class Document(NamedTuple):
    """A text that the agent may quote."""

    field: Field
    path: str | None
    text: str


class Scenario(Value):
    test_id: str
    label: str | None
    steps: tuple[tuple[str, Evidence], ...]
    """Each step's type, and the step as written."""


class Brief(Value):
    agent: Agent
    documents: tuple[Document, ...]
    contract: Contract = ()
    """Where it is empty, the agent works from the requirement's own text."""
    facts: StaticFacts | None = None
    scenarios: tuple[Scenario, ...] = ()

    @property
    def requirement(self) -> str:
        return next(document.text for document in self.documents if document.field is Field.REQUIREMENT)


def requirement_brief(test: Test) -> Brief:
    return Brief(agent=Agent.REQUIREMENT, documents=(_requirement(test),))


def test_brief(agent: Agent, test: Test, facts: StaticFacts, contract: Contract) -> Brief:
    files = test.behave_project.files
    documents = [_requirement(test), Document(Field.GHERKIN, test.feature_file, files[test.feature_file])]
    if agent is Agent.BDD_TRACEABILITY:  # weak code must not lower a sound scenario
        return Brief(agent=agent, documents=tuple(documents), contract=contract, scenarios=(scenario_of(test, facts),))
    code = [test.feature_file] if test.task else [path for path in files if path.endswith(".py")]
    documents += [Document(Field.STEP_CODE, path, files[path]) for path in code]
    return Brief(agent=agent, documents=tuple(documents), contract=contract, facts=facts)


def suite_brief(suite: Sequence[tuple[Test, StaticFacts]], contract: Contract) -> Brief:
    features = [
        Document(Field.GHERKIN, f"test {test.test_id}", test.behave_project.files[test.feature_file])
        for test, _ in suite
    ]
    return Brief(
        agent=Agent.SUITE_COVERAGE,
        documents=(_requirement(suite[0][0]), *features),
        contract=contract or whole_requirement(suite[0][0].requirement),
        scenarios=tuple(scenario_of(test, facts, f"test {test.test_id}") for test, facts in suite),
    )


def pairing_brief(pairing: Pairing) -> Brief:
    sides = (Document(Field.STEP_CODE, side, text) for side, text in zip("AB", pairing.texts, strict=True))
    return Brief(
        agent=Agent(pairing.question), documents=(Document(Field.REQUIREMENT, None, pairing.requirement), *sides)
    )


def commission_brief(commission: Commission) -> Brief:
    documents = [Document(Field.REQUIREMENT, None, commission.requirement)]
    documents += [
        Document(Field.STEP_CODE if path.endswith(".py") else Field.GHERKIN, path, text)
        for path, text in commission.files.items()
    ]
    documents += [Document(Field.APPLICATION, path, text) for path, text in commission.application.items()]
    return Brief(agent=Agent.TEST_WRITER, documents=(*documents, Document(Field.RUNTIME, "task", commission.task)))


def whole_requirement(requirement: str) -> Contract:
    return (Behavior(behavior_id="B1", statement=requirement, quote=requirement),) if requirement else ()


def _requirement(test: Test) -> Document:
    return Document(Field.REQUIREMENT, None, test.requirement)


def scenario_of(test: Test, facts: StaticFacts, path: str | None = None) -> Scenario:
    place = {"file_path": path or test.feature_file}
    steps = tuple((step.type, step.evidence.model_copy(update=place)) for step in facts.scenario_steps)
    return Scenario(test_id=test.test_id, label=facts.scenario_type, steps=steps)
