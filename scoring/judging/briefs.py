"""A brief is what an agent is shown. No brief holds another reviewer's findings."""

from collections.abc import Sequence
from typing import NamedTuple

from scoring.model.agents import Agent, Behavior, Contract
from scoring.model.extra_work import Pairing, WritingRequest
from scoring.model.inventory import Test
from scoring.model.reviews import Evidence, Field
from scoring.model.static_facts import StaticFacts
from scoring.model.values import Value
from scoring.runners import analyser_of


class Document(NamedTuple):
    """A document is a text that the agent may quote."""

    field: Field
    path: str | None
    text: str


class ShownScenario(Value):
    test_id: str
    label: str | None
    steps: tuple[tuple[str, Evidence], ...]
    """Each entry holds a step's type, and the step as written."""


class Brief(Value):
    agent: Agent
    documents: tuple[Document, ...]
    contract: Contract = ()
    """Where it is empty, the agent works from the requirement's own text."""
    facts: StaticFacts | None = None
    scenarios: tuple[ShownScenario, ...] = ()

    @property
    def requirement(self) -> str:
        return next(document.text for document in self.documents if document.field is Field.REQUIREMENT)


def requirement_brief(test: Test) -> Brief:
    return Brief(agent=Agent.REQUIREMENT, documents=(_requirement(test),))


def test_brief(agent: Agent, test: Test, facts: StaticFacts, contract: Contract) -> Brief:
    files = test.project.files
    documents = [_requirement(test)]
    if test.has_gherkin:
        documents.append(Document(Field.GHERKIN, test.file, files[test.file]))
    if agent is Agent.BDD_TRACEABILITY:  # weak code must not lower a sound scenario
        return Brief(agent=agent, documents=tuple(documents), contract=contract, scenarios=(scenario_of(test, facts),))
    documents += [Document(Field.STEP_CODE, path, files[path]) for path in analyser_of(test).code_files(test)]
    return Brief(agent=agent, documents=tuple(documents), contract=contract, facts=facts)


def suite_brief(suite: Sequence[tuple[Test, StaticFacts]], contract: Contract) -> Brief:
    features = [Document(Field.GHERKIN, f"test {test.test_id}", test.project.files[test.file]) for test, _ in suite]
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


def writing_brief(writing_request: WritingRequest) -> Brief:
    documents = [Document(Field.REQUIREMENT, None, writing_request.requirement)]
    documents += [
        Document(Field.STEP_CODE if path.endswith(".py") else Field.GHERKIN, path, text)
        for path, text in writing_request.files.items()
    ]
    documents += [Document(Field.APPLICATION, path, text) for path, text in writing_request.application.items()]
    return Brief(agent=Agent.TEST_WRITER, documents=(*documents, Document(Field.RUNTIME, "task", writing_request.task)))


def whole_requirement(requirement: str) -> Contract:
    return (Behavior(behavior_id="B1", statement=requirement, quote=requirement),) if requirement else ()


def _requirement(test: Test) -> Document:
    return Document(Field.REQUIREMENT, None, test.requirement)


def scenario_of(test: Test, facts: StaticFacts, path: str | None = None) -> ShownScenario:
    place = {"file_path": path or test.file}
    steps = tuple((step.type, step.evidence.model_copy(update=place)) for step in facts.scenario_steps)
    return ShownScenario(test_id=test.test_id, label=facts.scenario_type, steps=steps)
