"""Reads a test's scenario with Behave's own parser."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from behave.parser import ParserError, parse_feature, parse_steps

from scoring.analysis.steps.outlines import outlines_in, with_one_row
from scoring.model.inventory import Test
from scoring.model.reviews import Evidence, Field

# Its parser would print remarks on untidy tables among our progress.
logging.getLogger("behave").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class GherkinStep:
    keyword: str
    type: str
    text: str
    file: str
    line: int
    data: str = ""
    """This is the text of the step's table and docstring."""
    written: str = ""
    """This is the step's line, where the file is not Gherkin."""
    cells: tuple[str, ...] = ()
    """These are the cells below the headings of its table."""
    code: Evidence | None = None
    """This is the statement, where the step is one of a test without Gherkin."""

    def __str__(self) -> str:
        return f"{self.keyword} {self.text}"

    @property
    def evidence(self) -> Evidence:
        return self.code or Evidence(
            field=Field.GHERKIN,
            quote=self.written or str(self),
            file_path=self.file,
            line_start=self.line,
            line_end=self.line,
        )


@dataclass(frozen=True)
class Scenario:
    title: str
    steps: tuple[GherkinStep, ...]
    """Background steps come first. A test that is several scenarios or Outline rows has the steps of them all."""
    lines: frozenset[int] = frozenset()
    """These are all the lines that it takes in its file."""
    language: str | None = None

    @property
    def label(self) -> str | None:
        """Returns the label with which the title starts, as in `Scenario: [Edge] ...`."""
        match = re.match(r"\[([^\]]+)\]", self.title)
        return match[1].strip() if match else None


class NoScenarioError(Exception):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


@lru_cache(maxsize=16)
def scenarios_in(text: str, language: str | None) -> list[Any]:
    """Returns Behave's own scenarios, with one for each row of an Outline."""
    try:
        feature = parse_feature(text, language)
    except ParserError as error:
        raise NoScenarioError(f"Behave cannot parse the Gherkin: {_one_line(error)}", error.line or 1) from error
    except KeyError as error:
        raise NoScenarioError(f"Behave knows no language {error}; `behave --lang-list` shows those it does.") from error
    return list(feature.walk_scenarios()) if feature else []


@lru_cache(maxsize=16)
def _scenarios_by_line(text: str, language: str | None) -> dict[int, list[Any]]:
    found: dict[int, list[Any]] = {}
    for scenario in scenarios_in(text, language):
        found.setdefault(scenario.line, []).append(scenario)
    return found


def scenarios_at(line: int, text: str, language: str | None) -> list[Any]:
    return _scenarios_by_line(text, language).get(line, [])


def read_scenario(test: Test) -> Scenario:
    text = test.project.files[test.file]
    language = test.project.language
    chosen = scenarios_in(text, language)
    if test.line is not None:
        chosen = scenarios_at(test.line, text, language)
    if test.row and test.line:
        chosen = [with_one_row(outlines_in(text, language)[test.line], test.row.values)]
    if not chosen:
        raise NoScenarioError("The Gherkin holds no scenario to run.")
    steps = (_step(step, test.file) for scenario in chosen for step in scenario.all_steps)
    first = chosen[0]
    return Scenario(_title(first), tuple(dict.fromkeys(steps)), frozenset(_lines(first)), first.feature.language)


def _title(scenario: Any) -> str:
    """Behave marks an Outline's row with its number, which changes when rows move."""
    return re.sub(r" -- @\d+\.\d+.*", "", scenario.name)


def _lines(scenario: Any) -> Iterator[int]:
    part = scenario
    while part:
        yield from (heading.line for heading in (part, part.background) if heading)
        part = part.parent
    for step in scenario.all_steps:
        yield step.line
        if step.table:
            yield step.table.line
            yield from (row.line for row in step.table)
        if step.text:
            yield from range(step.line + 1, step.line + 4 + step.text.count("\n"))


def read_steps(text: str, file: str, language: str | None) -> list[GherkinStep]:
    """Returns the steps in an argument of `context.execute_steps`, or none if it does not parse."""
    try:
        return [_step(step, file) for step in parse_steps(text, language)]
    except ParserError:
        return []


def _step(step: Any, file: str) -> GherkinStep:
    cells = [cell for row in step.table or () for cell in row.cells]
    headings = step.table.headings if step.table else []
    data = "\n".join([*headings, *cells, step.text or ""])
    return GherkinStep(step.keyword.strip(), step.step_type, step.name, file, step.line, data, cells=tuple(cells))


def _one_line(error: ParserError) -> str:
    return " ".join(str(error.args[0]).split())
