"""A test's scenario, as Behave's own parser reads it."""

import re
from dataclasses import dataclass
from typing import Any

from behave.parser import ParserError, parse_feature, parse_steps

from scoring.inventory import Test
from scoring.reviews import Evidence, Field


@dataclass(frozen=True)
class GherkinStep:
    keyword: str
    type: str
    text: str
    file: str
    line: int
    data: str = ""
    """The step's table and docstring."""

    def __str__(self) -> str:
        return f"{self.keyword} {self.text}"

    @property
    def evidence(self) -> Evidence:
        return Evidence(
            field=Field.GHERKIN, quote=str(self), file_path=self.file, line_start=self.line, line_end=self.line
        )


@dataclass(frozen=True)
class Scenario:
    title: str
    steps: tuple[GherkinStep, ...]
    """Background first. Where the test is several scenarios or Outline rows, those of all of them."""

    @property
    def label(self) -> str | None:
        """As in `Scenario: [Edge] ...`."""
        match = re.match(r"\[([^\]]+)\]", self.title)
        return match[1].strip() if match else None


class NoScenarioError(Exception):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


def read_scenario(test: Test) -> Scenario:
    try:
        feature = parse_feature(test.behave_project.files[test.feature_file])
    except ParserError as error:
        raise NoScenarioError(f"Behave cannot parse the Gherkin: {_one_line(error)}", error.line or 1) from error
    except KeyError as error:
        raise NoScenarioError(f"Behave knows no language {error}; `behave --lang-list` shows those it does.") from error
    found = feature.walk_scenarios() if feature else []
    chosen = [scenario for scenario in found if test.line in (None, scenario.line)]
    if not chosen:
        raise NoScenarioError("The Gherkin holds no scenario to run.")
    steps = (_step(step, test.feature_file) for scenario in chosen for step in scenario.all_steps)
    return Scenario(chosen[0].name, tuple(dict.fromkeys(steps)))


def read_steps(text: str, file: str) -> list[GherkinStep]:
    """The steps in an argument of `context.execute_steps`; none if it does not parse."""
    try:
        return [_step(step, file) for step in parse_steps(text)]
    except ParserError:
        return []


def _step(step: Any, file: str) -> GherkinStep:
    cells = [cell for row in step.table or () for cell in row.cells]
    data = "\n".join([*cells, step.text or ""])
    return GherkinStep(step.keyword.strip(), step.step_type, step.name, file, step.line, data)


def _one_line(error: ParserError) -> str:
    return " ".join(str(error.args[0]).split())
