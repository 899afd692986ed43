"""Moves a comparison's boundary, or reverses an equality."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import field, text

REPLACEMENTS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "===": "!==", "!==": "==="}


def edit(node: Node, _script: Script) -> Edit | None:
    operator = field(node, "operator") if node.type == "binary_expression" else None
    if operator is None or operator.type not in REPLACEMENTS:
        return None
    compared = {text(field(node, "left")), text(field(node, "right"))}
    choices = {text(field(node.parent, "consequence")), text(field(node.parent, "alternative"))}
    picks_an_extreme = operator.type[0] in "<>" and compared == choices
    suspicion = "at the boundary both choices are equal" if picks_an_extreme else None
    return Edit(operator, REPLACEMENTS[operator.type], suspicion)


OPERATOR = Operator("comparison", edit, {"age >= limit": "age > limit", "a === b": "a !== b"})
