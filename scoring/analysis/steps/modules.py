"""Parses step code into syntax trees. Nothing here imports or runs it."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from scoring.model.reviews import Evidence, Field
from scoring.model.values import storable

Function = ast.FunctionDef | ast.AsyncFunctionDef
LEAVES = (ast.Name, ast.Constant)


class UnloadableError(Exception):
    """Behave would stop while loading this code."""

    def __init__(self, reason: str, evidence: Evidence) -> None:
        super().__init__(reason)
        self.evidence = evidence


@dataclass(frozen=True, eq=False)
class Module:
    path: str
    source: str
    tree: ast.Module

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].removesuffix(".py")

    @cached_property
    def nodes(self) -> list[ast.AST]:
        found: list[ast.AST] = [self.tree]
        for node in found:
            found += children(node)
        return found

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def top_level(self) -> set[ast.stmt]:
        return set(self.tree.body)

    @cached_property
    def defined_names(self) -> set[str]:
        """Returns the names of the functions, classes and variables, in whatever scope."""
        names = set()
        for node in self.nodes:
            if isinstance(node, Function | ast.ClassDef):
                names.add(node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
        return names

    @cached_property
    def _assigned_values(self) -> dict[str, list[ast.expr]]:
        values: dict[str, list[ast.expr]] = {}
        for statement in self.tree.body:
            if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
                values.setdefault(statement.targets[0].id, []).append(statement.value)
        return values

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    @cached_property
    def imports(self) -> dict[str, str]:
        """Maps each imported name to the dotted name behind it. A star import stands under `module.*`."""
        names: dict[str, str] = {}
        for node in self.nodes:
            if isinstance(node, ast.Import):
                names |= {alias.asname or alias.name: alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    dotted = f"{node.module or ''}.{alias.name}"
                    if alias.name == "*":
                        names[dotted] = dotted
                    else:
                        names[alias.asname or alias.name] = dotted
        return names

    def dotted_name(self, node: ast.AST) -> str:
        """Returns `time.sleep` for both `time.sleep` and an imported `sleep`. What is not a name is left empty."""
        if isinstance(node, ast.Name):
            return self.imports.get(node.id, node.id)
        if isinstance(node, ast.Attribute):
            return f"{self.dotted_name(node.value)}.{node.attr}"
        return ""

    def called_name(self, call: ast.Call) -> str:
        """Returns the name of the function or method alone, without its owner."""
        function = call.func
        if isinstance(function, ast.Attribute):
            return function.attr
        return self.dotted_name(function).rpartition(".")[2]

    def constant(self, node: ast.expr) -> ast.expr:
        """Returns the expression behind a name that the module assigns once, and any other node as it is."""
        if isinstance(node, ast.Name) and len(self._assigned_values.get(node.id, [])) == 1:
            return self._assigned_values[node.id][0]
        return node

    def spelled_out(self, expression: ast.AST) -> str:
        """Returns the expression's code, followed by that of the values which the module gives to the names in it."""
        names = {ast.unparse(node) for node in ast.walk(expression) if isinstance(node, ast.Name | ast.Attribute)}
        assignments = [node for node in self.nodes if isinstance(node, ast.Assign)]
        values = [node.value for node in assignments if ast.unparse(node.targets[0]) in names]
        return " ".join(map(ast.unparse, [expression, *values]))

    def string(self, node: ast.AST) -> str | None:
        """Returns the value of a string literal, or of a module constant that is one."""
        if isinstance(node, ast.Name):
            node = self.constant(node)
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return storable(node.value)
        return None

    def code_of(self, node: ast.stmt | ast.expr) -> str:
        """Returns the code on one line, without an assertion's message."""
        if isinstance(node, ast.Assert):
            return f"assert {ast.unparse(node.test)}"
        return ast.unparse(node)

    def evidence(self, node: ast.stmt | ast.expr) -> Evidence:
        """A line that only opens a bracket says too little, so the next goes with it."""
        first = line_evidence(self.path, self.lines, node.lineno)
        if not (first.quote or "").endswith("(") or node.lineno == len(self.lines):
            return first
        quote = "\n".join(self.lines[node.lineno - 1 : node.lineno + 1]).strip()
        return first.model_copy(update={"quote": quote, "line_end": node.lineno + 1})


@lru_cache(maxsize=512)
def parse_module(path: str, source: str, *, is_a_record: bool = False) -> Module:
    """A project's file was decoded as it declares. A record is saved as UTF-8, whatever it declares."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.encode() if is_a_record else source.removeprefix("\ufeff"), path)
            # Some errors, such as `return` outside a function, are found only by the compiler.
            compile(tree, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, MemoryError) as error:
        line = getattr(error, "lineno", None) or 1
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)} (line {line})"
        raise UnloadableError(reason, line_evidence(path, source.split("\n"), line)) from error
    return Module(path, source, tree)


def line_evidence(path: str, lines: list[str], line: int, field: Field = Field.STEP_CODE) -> Evidence:
    line = min(line, len(lines))
    quote = lines[line - 1].strip()[:200]
    return Evidence(field=field, quote=quote or None, file_path=path, line_start=line, line_end=line)


def children(node: ast.AST) -> list[ast.AST]:
    """Returns the child nodes less the contexts. This hot path is three times as fast as `ast.iter_child_nodes`."""
    found: list[ast.AST] = []
    if not isinstance(node, LEAVES):
        for field, value in vars(node).items():
            if type(value) is list:
                found += [item for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST) and field != "ctx":
                found.append(value)
    return found


def walk_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the nodes below this one in source order, without entering the functions defined there."""
    for child in children(node):
        yield child
        if not isinstance(child, Function):
            yield from walk_scope(child)
