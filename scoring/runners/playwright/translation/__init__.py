"""Translates TypeScript and JavaScript into Python's syntax trees, so that one interpreter follows both languages.

The trees are never run. They keep the script's lines and its words, and call Playwright by its Python names.
"""

from functools import lru_cache

from tree_sitter import Node, Parser

from scoring.analysis.script_trees import TSX, TYPESCRIPT
from scoring.analysis.steps.modules import UnloadableError, line_evidence
from scoring.runners.playwright.translation.declarations import ModuleTranslator
from scoring.runners.playwright.translation.nodes import Script


@lru_cache(maxsize=512)
def parse_script(path: str, source: str) -> Script:
    """Raises UnloadableError if it does not parse."""
    grammar = TYPESCRIPT if path.endswith((".ts", ".mts", ".cts")) else TSX
    root = Parser(grammar).parse(source.removeprefix("\ufeff").encode(errors="replace")).root_node
    if root.has_error:
        line = _first_error(root).start_point.row + 1
        raise UnloadableError(
            f"SyntaxError: invalid syntax (line {line})", line_evidence(path, source.split("\n"), line)
        )
    translator = ModuleTranslator()
    tree = translator.module(root)
    return Script(path, source, tree, tuple(translator.imported))


def _first_error(node: Node) -> Node:
    while broken := [child for child in node.children if child.has_error]:
        node = broken[0]
    return node
