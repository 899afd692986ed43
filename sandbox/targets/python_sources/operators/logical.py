"""Swaps `and` and `or`."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import field, text

REPLACEMENTS = {"and": "or", "or": "and"}


def edit(node: Node, _script: Script) -> Edit | None:
    operator = field(node, "operator")
    if node.type != "boolean_operator" or operator is None or node.parent is None:
        return None
    sides = field(node, "left"), field(node, "right")
    if not any(part and part.type == node.type for part in (node.parent, *sides)):
        return Edit(operator, REPLACEMENTS[operator.type])
    # The two bind differently, so a chain needs parentheses to keep its shape.
    left, right = (f"({text(side)})" if side and side.type == node.type else text(side) for side in sides)
    return Edit(node, f"({left} {REPLACEMENTS[operator.type]} {right})")


OPERATOR = Operator(
    "logical", edit, {"x = a and b": "x = a or b", "x = a or b or c": "x = ((a or b) and c)\nx = (a and b) or c"}
)
