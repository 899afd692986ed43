"""Finds the statements, branches and functions of a script, which are what coverage counts."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import FUNCTIONS, function_name, is_logical, walk
from scoring.analysis.script_trees import field
from scoring.model.coverage import Unit, UnitKind

NOT_RUN = ("empty_statement", "export_statement", "import_statement")
DECLARATIONS = ("lexical_declaration", "variable_declaration")


class Counted(NamedTuple):
    kind: UnitKind
    node: Node
    less: Node | None = None
    """An `if` with no `else` has that branch all the same: it is taken whenever this is not."""


def unit_of(script: Script, counted: Counted) -> Unit:
    name = function_name(counted.node.parent) if counted.kind == "function" else ""
    return Unit(counted.kind, script.line_of(counted.node), name)


def counted_in(tree: Node, *, skip: Callable[[Node], bool] = lambda _: False) -> Iterator[Counted]:
    for node in walk(tree, skip=skip):
        if (node.type.endswith("_statement") and node.type not in NOT_RUN) or node.type in DECLARATIONS:
            yield Counted("statement", node)
        body = field(node, "body") if node.type in FUNCTIONS else None
        if body:
            yield Counted("function", body)
        yield from _branches(node)


def _branches(node: Node) -> list[Counted]:
    if node.type in ("if_statement", "ternary_expression"):
        taken = field(node, "consequence") or node
        other = field(node, "alternative")
        if other and other.type == "else_clause":
            other = other.named_children[-1]
        if other:
            return [Counted("branch", taken), Counted("branch", other)]
        return [Counted("branch", taken), Counted("branch", node, less=taken)]
    if is_logical(node):
        sides = (field(node, "left"), field(node, "right"))
        return [Counted("branch", side) for side in sides if side and not is_logical(side)]
    if node.type in ("switch_case", "switch_default"):
        return [Counted("branch", node)]
    return []
