"""Static facts are what the Static Verifier reports about one test."""

from typing import Any

from pydantic import model_validator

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
    own_lines: dict[str, dict[int, str]] | None = None
    """Where scenarios share their files, these are the lines that this one uses, by file and in order of number."""

    @model_validator(mode="before")
    @classmethod
    def _from_whole_texts(cls, content: Any) -> Any:
        """Older logs hold each file as a text, with the other lines left empty."""
        if not isinstance(content, dict) or not content.get("own_files"):
            return content
        own_lines = {
            path: {number: line for number, line in enumerate(text.split("\n"), 1) if line}
            for path, text in content["own_files"].items()
        }
        return content | {"own_lines": own_lines}

    def narrowed(self, test: Test) -> Test:
        """Returns the test with all other lines left empty, so that each line keeps its number."""
        if self.own_lines is None:
            return test
        files = {path: _as_text(lines) for path, lines in self.own_lines.items()}
        return test.model_copy(update={"project": ProjectText(files=files, folder=test.project.folder)})


def _as_text(lines: dict[int, str]) -> str:
    parts = []
    previous = 1
    for number, line in lines.items():
        parts += ["\n" * (number - previous), line]
        previous = number
    return "".join(parts).rstrip()
