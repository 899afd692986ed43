"""Step code without its wording: how alike two suites are built, and a text that does not give its writer away."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from statistics import fmean

from scoring.analysis.steps.modules import Module, UnloadableError, children, parse_module
from scoring.model.inventory import Test

SAY_NOTHING = (ast.Import, ast.ImportFrom, ast.alias)


def alignment(ours: Iterable[Test], theirs: Iterable[Test]) -> float:
    """From 0 to 100: the mean overlap (Dice) of what they call, the constants that they pass, and their syntax."""
    pairs = zip(_features(ours), _features(theirs), strict=True)
    return 100 * fmean(2 * len(a & b) / (len(a) + len(b)) if a or b else 1 for a, b in pairs)


def anonymous(tests: Iterable[Test]) -> str:
    """Comments go, as they may name a model or speak to the judge."""
    parts = []
    for test in tests:
        gherkin = test.project.files[test.file].split("\n")
        parts.append("\n".join(line for line in gherkin if not line.lstrip().startswith("#")))
        parts += [ast.unparse(module.tree) for module in _modules([test])] or ["(Its step code does not parse.)"]
    return "\n\n".join(parts)


def _features(tests: Iterable[Test]) -> tuple[set[object], set[object], set[object]]:
    calls, constants, shapes = set[object](), set[object](), set[object]()
    for module in _modules(tests):
        patterns = {d for node in module.nodes for d in getattr(node, "decorator_list", ())}
        for call in (call for call in module.calls if call not in patterns):
            calls.add(module.called_name(call))
            constants.update(argument.value for argument in call.args if isinstance(argument, ast.Constant))
        nodes = (node for node in module.nodes if not isinstance(node, SAY_NOTHING))
        shapes.update((type(node), *dict.fromkeys(map(type, children(node)))) for node in nodes)
    return calls, constants, shapes


def _modules(tests: Iterable[Test]) -> Iterator[Module]:
    for path, text in (file for test in tests for file in test.project.files.items() if file[0].endswith(".py")):
        with suppress(UnloadableError, RecursionError):
            yield parse_module(path, text)
