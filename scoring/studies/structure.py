"""This module measures how alike two suites are built, and makes a text that does not give its writer away."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from statistics import fmean

from scoring.analysis.steps.modules import Module, UnloadableError, children, parse_module
from scoring.model.inventory import Test

IMPORT_NODES = (ast.Import, ast.ImportFrom, ast.alias)


def alignment(ours: Iterable[Test], theirs: Iterable[Test]) -> float:
    """Returns the mean overlap, from 0 to 100, of what they call, the constants that they pass, and their syntax."""
    pairs = zip(_features(ours), _features(theirs), strict=True)
    return 100 * fmean(_dice_overlap(first, second) for first, second in pairs)


def _dice_overlap(first: set[object], second: set[object]) -> float:
    if not first and not second:
        return 1
    return 2 * len(first & second) / (len(first) + len(second))


def anonymous(tests: Iterable[Test]) -> str:
    """Returns the tests' text without comments, as they may name a model or speak to the judge."""
    parts = []
    for test in tests:
        gherkin = test.project.files[test.file].split("\n")
        parts.append("\n".join(line for line in gherkin if not line.lstrip().startswith("#")))
        parts += [ast.unparse(module.tree) for module in _modules([test])] or ["(Its step code does not parse.)"]
    return "\n\n".join(parts)


def _features(tests: Iterable[Test]) -> tuple[set[object], set[object], set[object]]:
    calls: set[object] = set()
    constants: set[object] = set()
    shapes: set[object] = set()
    for module in _modules(tests):
        decorators = {decorator for node in module.nodes for decorator in getattr(node, "decorator_list", ())}
        for call in module.calls:
            if call in decorators:
                continue
            calls.add(module.called_name(call))
            constants.update(argument.value for argument in call.args if isinstance(argument, ast.Constant))
        nodes = (node for node in module.nodes if not isinstance(node, IMPORT_NODES))
        shapes.update((type(node), *dict.fromkeys(map(type, children(node)))) for node in nodes)
    return calls, constants, shapes


def _modules(tests: Iterable[Test]) -> Iterator[Module]:
    for test in tests:
        for path, text in test.project.files.items():
            if path.endswith(".py"):
                with suppress(UnloadableError, RecursionError):
                    yield parse_module(path, text)
