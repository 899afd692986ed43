"""Narrows a suite's shared files to the lines that one scenario uses. Reviews and reports get only those."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from scoring.analysis.analysis import Analysis
from scoring.analysis.declarations import declarations_of, span
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.modules import Module
from scoring.model.inventory import Test


def own_lines(test: Test, scenario: Scenario, analysis: Analysis | None) -> dict[str, dict[int, str]]:
    """Returns the lines by file and number. An Outline's steps stand with the row's values in them."""
    written = lines_of(test.project.files[test.file])
    gherkin = _numbered(written, scenario.lines)
    for step in scenario.steps:
        if step.line in gherkin:
            gherkin[step.line] = re.sub(r"\S.*", "", written[step.line - 1]) + str(step)
    code = _used_lines(analysis) if analysis else {}
    files = {test.file: gherkin}
    for module, numbers in code.items():
        files[module.path] = _numbered(module.lines, numbers)
    return files


@lru_cache(maxsize=16)
def lines_of(text: str) -> list[str]:
    """A long file is split once for all that read it in turn. The list must not be changed."""
    return text.split("\n")


def _used_lines(analysis: Analysis) -> dict[Module, set[int]]:
    used = defaultdict[Module, set[int]](set)
    steps = {definition.function for definition in analysis.bindings.values() if definition}
    for function, module in sorted(analysis.functions.items(), key=lambda found: found[0] not in steps):
        used[module].update(span(function), (decorator.lineno for decorator in function.decorator_list))
        if not analysis.flow.has_gherkin:  # a test's parameters stand there
            used[module].update(number for decorator in function.decorator_list for number in span(decorator))
    words: set[str] = set()
    for module, numbers in used.items():
        for number in numbers:
            words.update(re.findall(r"\w+", module.lines[number - 1]))
    for declaration in declarations_of(tuple(analysis.modules)).meant_by(words, analysis.functions):
        used[declaration.module].update(declaration.lines)
    return used


def _numbered(lines: list[str], numbers: Collection[int]) -> dict[int, str]:
    return {number: lines[number - 1] for number in sorted(numbers) if 1 <= number <= len(lines)}
