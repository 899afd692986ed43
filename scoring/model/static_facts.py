"""Static facts are what the Static Verifier reports about one test."""

from scoring.model.data_flow import DataFlow
from scoring.model.gates import Gate
from scoring.model.inventory import ProjectText, Test
from scoring.model.reviews import Evidence, Finding
from scoring.model.values import Value


class WrittenStep(Value):
    type: str
    evidence: Evidence


class StaticFacts(Value):
    """Counts and locators cover only the code that the scenario uses."""

    python_parseable: bool
    syntax_error: str | None = None
    scenario_present: bool
    scenario_title: str | None = None
    scenario_type: str | None = None
    gherkin_steps: tuple[str, ...] = ()
    decorators: tuple[str, ...] = ()
    missing_step_definitions: tuple[str, ...] = ()
    duplicate_step_definitions: tuple[str, ...] = ()
    selectors: tuple[str, ...] = ()
    assertion_count: int = 0
    trivial_assertion_count: int = 0
    sleep_count: int = 0
    webdriver_wait_count: int = 0
    scenario_steps: tuple[WrittenStep, ...] = ()
    loading_failures: tuple[Finding, ...] = ()
    """They say why Behave cannot load or bind the step code."""
    data_flow: DataFlow = DataFlow()

    @property
    def gates(self) -> list[Gate]:
        gates = []
        if not self.python_parseable:
            gates.append(Gate.STEP_CODE_NOT_PARSEABLE)
        if not self.scenario_present:
            gates.append(Gate.SCENARIO_MISSING)
        if self.missing_step_definitions or self.duplicate_step_definitions:
            gates.append(Gate.MISSING_STEP_IMPLEMENTATION)
        return gates


class StaticResult(Value):
    facts: StaticFacts
    findings: tuple[Finding, ...]
    own_files: dict[str, str] | None = None
    """Where scenarios share their files, these hold the lines that this one uses, with all others left empty."""

    def narrowed(self, test: Test) -> Test:
        if self.own_files is None:
            return test
        return test.model_copy(update={"project": ProjectText(files=self.own_files, folder=test.project.folder)})
