"""Swaps `&&` and `||`, and makes `??` an `&&`."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import is_logical, starts_a_statement
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import field, text

REPLACEMENTS = {"&&": "||", "||": "&&", "??": "&&"}


def edit(node: Node, _script: Script) -> Edit | None:
    operator = field(node, "operator")
    if operator is None or not is_logical(node):
        return None
    sides = field(node, "left"), field(node, "right")
    if not any(map(is_logical, (node.parent, *sides))):
        return Edit(operator, REPLACEMENTS[operator.type])
    # The two bind differently, so a chain needs parentheses to keep its shape. At a line's start they could be a call.
    if starts_a_statement(node):
        return None
    left, right = (f"({text(side)})" if is_logical(side) else text(side) for side in sides)
    swapped = f"{left} {REPLACEMENTS[operator.type]} {right}"
    if is_logical(node.parent):
        swapped = f"({swapped})"
    return Edit(node, swapped)


OPERATOR = Operator(
    "logical",
    edit,
    {
        "x = a && b": "x = a || b",
        "x = a ?? b": "x = a && b",
        "x = a && b && c": "x = (a && b) || c\nx = (a || b) && c",
    },
)
