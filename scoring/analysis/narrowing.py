"""Narrows a suite's shared files to the lines that one scenario uses. Reviews and reports get only those."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.modules import Module, walk_scope
from scoring.model.inventory import Test


def own_files(test: Test, scenario: Scenario, analysis: Analysis | None) -> dict[str, str]:
    """Every line keeps its number. An Outline's steps stand with the row's values in them."""
    gherkin = test.project.files[test.file].split("\n")
    for step in scenario.steps:
        gherkin[step.line - 1] = re.sub(r"\S.*", "", gherkin[step.line - 1]) + str(step)
    code = _used_lines(analysis) if analysis else {}
    files = {test.file: _keep_lines(gherkin, scenario.lines)}
    for module, numbers in code.items():
        files[module.path] = _keep_lines(module.lines, numbers)
    return files


def _used_lines(analysis: Analysis) -> dict[Module, set[int]]:
    used = defaultdict[Module, set[int]](set)
    steps = {definition.function for definition in analysis.bindings.values() if definition}
    for function, module in sorted(analysis.functions.items(), key=lambda found: found[0] not in steps):
        used[module].update(_span(function), (decorator.lineno for decorator in function.decorator_list))
    words: set[str] = set()
    for module, numbers in used.items():
        for number in numbers:
            words.update(re.findall(r"\w+", module.lines[number - 1]))
    for module in analysis.modules:
        for name, lines in _declarations(module):
            if name in words:
                used[module].update(lines)
    return used


def _declarations(module: Module) -> Iterator[tuple[str, range]]:
    for node in walk_scope(module.tree):
        if isinstance(node, ast.ClassDef):
            yield node.name, range(node.lineno, node.lineno + 1)
        elif isinstance(node, ast.Assign):
            yield ast.unparse(node.targets[0]), _span(node)
        elif isinstance(node, ast.AnnAssign):
            yield ast.unparse(node.target), _span(node)


def _span(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _keep_lines(lines: list[str], numbers: Collection[int]) -> str:
    return "\n".join(line if number in numbers else "" for number, line in enumerate(lines, 1)).rstrip()
