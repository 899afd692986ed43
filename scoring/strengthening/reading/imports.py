"""Adds an import to a file of Python, where a tool that sorts imports would put it."""

import ast
import re
import sys
from collections.abc import Sequence

from scoring.analysis.steps.modules import Module
from scoring.strengthening.changes import Splice
from scoring.strengthening.reading.source import has_its_lines, line_after

Import = ast.Import | ast.ImportFrom
FUTURE, STANDARD, LIBRARY, OWN = range(4)


def import_of(owner: str, name: str, alias: str | None, module: Module, modules: Sequence[Module]) -> Splice:
    """Without an owner, the name is a module's."""
    line = f"from {owner} import {name}" if owner else f"import {name}"
    if alias:
        line += f" as {alias}"
    imports = [node for node in module.tree.body if isinstance(node, Import)]
    if not imports:
        first = _first_free_line(module)
        return Splice(module.path, first, first, (line,))
    if name == "expect" and (extended := _with_expect(owner, imports, module)):
        return extended
    own = {part.removesuffix(".py") for each in modules for part in each.path.split("/")}
    new = _rank(ast.parse(line).body[0], own)
    earlier = [node for node in imports if _rank(node, own) <= new]
    alike = [node for node in imports if _rank(node, own)[0] == new[0]]
    if alike:
        earlier = [node for node in earlier if node in alike]
        position = line_after(earlier[-1]) if earlier else alike[0].lineno
        return Splice(module.path, position, position, (line,))
    if earlier:
        return Splice(module.path, line_after(earlier[-1]), line_after(earlier[-1]), ("", line))
    return Splice(module.path, imports[0].lineno, imports[0].lineno, (line, ""))


def _with_expect(owner: str, imports: Sequence[Import], module: Module) -> Splice | None:
    """Other names get a line of their own, since two changes cannot both rewrite one."""
    for node in imports:
        is_plain = node.lineno == node.end_lineno and ast.unparse(node) == module.lines[node.lineno - 1]
        if isinstance(node, ast.ImportFrom) and node.module == owner and is_plain and has_its_lines(node, module):
            names = sorted([*map(ast.unparse, node.names), "expect"])
            return Splice(module.path, node.lineno, node.lineno + 1, (f"from {owner} import {', '.join(names)}",))
    return None


def _rank(node: ast.stmt, own: set[str]) -> tuple[int, bool, str]:
    assert isinstance(node, Import)
    dotted = node.names[0].name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
    package = dotted.partition(".")[0]
    if package == "__future__":
        kind = FUTURE
    elif package in sys.stdlib_module_names:
        kind = STANDARD
    elif not package or (package in own and package not in ("playwright", "selenium")):
        kind = OWN
    else:
        kind = LIBRARY
    return kind, isinstance(node, ast.ImportFrom), dotted


def _first_free_line(module: Module) -> int:
    """Python heeds the declaration of an encoding only in the first two lines, so nothing may go above it."""
    if ast.get_docstring(module.tree):
        return line_after(module.tree.body[0])
    for number, line in enumerate(module.lines[:2], 1):
        if re.match(r"\s*#.*coding[:=]", line):
            return number + 1
    return 1
