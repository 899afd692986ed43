"""Reads feature files and their tags as playwright-bdd does, where that differs from Behave."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from cucumber_tag_expressions import TagExpressionError, parse

from scoring.analysis.steps.gherkin import Scenario, read_scenario, scenarios_at
from scoring.model.inventory import Test
from scoring.runners.playwright.outline import DISABLES

TAG_IN_A_PATH = re.compile(r"@([^@/.\s]+)")


@lru_cache(maxsize=16)
def as_behave_reads_it(text: str) -> str:
    """In Cucumber's Gherkin, any Scenario that has Examples is an Outline. All lines keep their numbers."""
    lines = text.split("\n")
    heading = None
    for number, line in enumerate(lines):
        keyword = line.strip().partition(":")[0]
        if keyword in ("Scenario", "Example", "Scenario Outline", "Scenario Template"):
            heading = number
        elif keyword in ("Examples", "Scenarios") and heading is not None:
            lines[heading] = re.sub(r"\w[^:]*", "Scenario Outline", lines[heading], count=1)
    return "\n".join(lines)


def scenario_of(test: Test) -> Scenario:
    """Raises NoScenarioError if the file does not parse."""
    return read_scenario(test.with_project(files={test.file: as_behave_reads_it(test.project.files[test.file])}))


def tags_in_the_path(path: str) -> list[str]:
    """A folder or a file such as `@cart` gives that tag to its scenarios, and keeps its steps and hooks to them."""
    return TAG_IN_A_PATH.findall(path)


def tags_of_test(test: Test) -> list[str]:
    return [*_written_tags(test), *tags_in_the_path(test.file)]


def skipped_at(test: Test) -> int | None:
    """Returns the line of a tag that skips the scenario, or expects it to fail."""
    lines = (getattr(tag, "line", test.line) for tag in _written_tags(test) if tag in DISABLES)
    return min(filter(None, lines), default=None)


def meet(tags: Collection[str], expressions: Iterable[str]) -> bool:
    """Says whether the tags meet all the expressions. One that does not parse is met by none."""
    try:
        return all(parse(expression.replace("@", "")).evaluate(tags) for expression in expressions)
    except TagExpressionError:
        return False


def _written_tags(test: Test) -> list[Any]:
    text = as_behave_reads_it(test.project.files[test.file])
    scenarios = scenarios_at(test.line or 0, text, test.project.language)
    return [tag for scenario in scenarios for tag in scenario.effective_tags]
