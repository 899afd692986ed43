"""Puts its opposite in place of an arithmetic operator."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from sandbox.targets.python_sources.syntax import ASSIGNMENTS, STRINGS, has_its_own_lines, parts_of
from scoring.analysis.script_trees import field

REPLACEMENTS = {
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "//": "*",
    "%": "*",
    "+=": "-=",
    "-=": "+=",
    "*=": "/=",
    "/=": "*=",
}
NO_NUMBERS = (*STRINGS, "list", "tuple", "list_comprehension")


def edit(node: Node, script: Script) -> Edit | None:
    if node.type not in ("binary_operator", "augmented_assignment") or _has_no_numbers(node):
        return None
    operator = field(node, "operator")
    if operator is None or operator.type not in REPLACEMENTS:
        return None
    if node.type in ASSIGNMENTS and not has_its_own_lines(node, script.code):
        return None
    return Edit(operator, REPLACEMENTS[operator.type])


def _has_no_numbers(node: Node | None) -> bool:
    """Joining texts, lists or paths is no arithmetic, and the mutant would only crash."""
    while node and field(node, "operator") and field(node, "left"):
        if any(side.type in NO_NUMBERS for side in parts_of(node)):
            return True
        node = field(node, "left")
    return False


OPERATOR = Operator(
    "arithmetic", edit, {"x = price * count": "x = price / count", "book.copies -= n": "book.copies += n"}
)
