"""Makes the condition of an `if` or a `?:` always true, or always false."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from scoring.analysis.script_trees import field


def _is_a_condition(node: Node) -> bool:
    if node.parent is None or node.type in ("true", "false", "comment"):  # boolean_literal has those
        return False
    if node.parent.type == "parenthesized_expression" and node.parent.parent:
        return node.parent.parent.type == "if_statement"
    return node.parent.type == "ternary_expression" and field(node.parent, "condition") == node


def edit(node: Node, script: Script) -> list[Edit]:
    if not _is_a_condition(node):
        return []
    follows_a_word = script.code[node.start_byte - 1 : node.start_byte].isalnum()  # as in `return!a ? b : c`
    space = " " if follows_a_word else ""
    return [Edit(node, space + value) for value in ("true", "false")]


OPERATOR = Operator(
    "condition",
    edit,
    {
        "if (!name) return": "if (false) return\nif (true) return",
        "x = done ? a : b": "x = false ? a : b\nx = true ? a : b",
    },
)
