"""Moves a comparison's boundary, or reverses an equality or a membership."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator

REPLACEMENTS = {
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "==": "!=",
    "!=": "==",
    "in": "not in",
    "not in": "in",
    "is": "is not",
    "is not": "is",
}


def edit(node: Node, _script: Script) -> list[Edit]:
    if node.type != "comparison_operator":
        return []
    operators = node.children_by_field_name("operators")
    return [Edit(operator, REPLACEMENTS[operator.type]) for operator in operators if operator.type in REPLACEMENTS]


OPERATOR = Operator("comparison", edit, {"x = age >= limit": "x = age > limit", "x = a not in b": "x = a in b"})
