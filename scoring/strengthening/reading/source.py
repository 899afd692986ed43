"""Gives the text behind a syntax tree's nodes, and splices that replace it."""

import ast
from collections.abc import Iterator, Sequence

from scoring.analysis.steps.modules import Function, Module, children
from scoring.model.reviews import Evidence
from scoring.runners.playwright.translation.nodes import WRITTEN, Script
from scoring.strengthening.changes import Splice


def written(node: ast.AST, module: Module) -> str:
    """Returns the node's code. A node that only the translation of a script has gives none."""
    if isinstance(module, Script):
        return getattr(node, WRITTEN, "")
    if not (isinstance(node, ast.expr | ast.stmt) and hasattr(node, "lineno")):
        return ""
    # `ast.get_source_segment` splits the whole file at each call.
    lines = [line.encode() for line in module.lines[node.lineno - 1 : node.end_lineno]]
    lines[-1] = lines[-1][: node.end_col_offset]
    return b"\n".join(lines)[node.col_offset :].decode(errors="ignore")


def unawaited(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Await) else node


def lines_of(node: ast.stmt, module: Module) -> list[str]:
    return module.lines[node.lineno - 1 : node.end_lineno]


def line_after(node: ast.stmt) -> int:
    return (node.end_lineno or node.lineno) + 1


def indent_of(node: ast.stmt, module: Module) -> str:
    line = module.lines[node.lineno - 1]
    return line[: len(line) - len(line.lstrip())]


def lies_within(evidence: Evidence, node: ast.stmt, module: Module) -> bool:
    return evidence.file_path == module.path and node.lineno <= (evidence.line_start or 0) < line_after(node)


def has_its_lines(node: ast.stmt, module: Module) -> bool:
    """Tells whether nothing but a comment shares the statement's lines."""
    code = written(node, module)
    before, found, after = "\n".join(lines_of(node, module)).partition(code or "\0")
    return bool(found) and not before.strip() and after.strip()[:1] in ("", "#", "/")


def rewritten(node: ast.stmt, module: Module, code: str) -> Splice:
    """Replaces the statement. What shares its lines, such as a comment, stays."""
    text = "\n".join(lines_of(node, module)).replace(written(node, module), code, 1)
    return Splice(module.path, node.lineno, line_after(node), tuple(text.split("\n")))


def inserted(lines: Sequence[str], line: int, like: ast.stmt, module: Module) -> Splice:
    """Puts the lines above that line, indented as the statement is."""
    return Splice(module.path, line, line, tuple(indent_of(like, module) + text for text in lines))


def statements_in(node: ast.AST, outer: tuple[ast.stmt, ...] = ()) -> Iterator[tuple[ast.stmt, ...]]:
    """Yields each statement of a function, after those that it stands in."""
    for child in children(node):
        if isinstance(child, ast.ExceptHandler):
            yield from statements_in(child, outer)
        elif isinstance(child, ast.stmt) and not isinstance(child, Function):
            yield *outer, child
            yield from statements_in(child, (*outer, child))
