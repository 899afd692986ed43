"""Puts its opposite in place of an arithmetic operator."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import field, text

EXPRESSIONS = ("binary_expression", "augmented_assignment_expression", "update_expression")
REPLACEMENTS = {
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "%": "*",
    "+=": "-=",
    "-=": "+=",
    "*=": "/=",
    "/=": "*=",
    "++": "--",
    "--": "++",
}
NEUTRAL_OPERANDS = {"+": "0", "-": "0", "*": "1", "/": "1"}


def edit(node: Node, _script: Script) -> Edit | None:
    operator = field(node, "operator") if node.type in EXPRESSIONS else None
    if operator is None or operator.type not in REPLACEMENTS or _joins_text(node):
        return None
    is_neutral = text(field(node, "right")) == NEUTRAL_OPERANDS.get(operator.type[0])
    return Edit(operator, REPLACEMENTS[operator.type], "the operand changes nothing" if is_neutral else None)


def _joins_text(node: Node | None) -> bool:
    """Joining text is no arithmetic; string_literal looks after it."""
    while node and text(field(node, "operator")) in ("+", "+="):
        sides = field(node, "left"), field(node, "right")
        if any(side and side.type in ("string", "template_string") for side in sides):
            return True
        node = sides[0]
    return False


OPERATOR = Operator(
    "arithmetic", edit, {"price * count": "price / count", "sum += price": "sum -= price", "count++": "count--"}
)
