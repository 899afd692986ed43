"""Makes the condition of an `if` always true, or always false."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from sandbox.targets.python_sources.syntax import is_a_condition, spaced


def edit(node: Node, script: Script) -> list[Edit]:
    if not is_a_condition(node) or node.type in ("true", "false"):
        return []
    if node.parent and node.parent.type == "if_clause":  # filter_removal has it
        return []
    return [Edit(node, spaced(value, node, script.code)) for value in ("True", "False")]


OPERATOR = Operator(
    "condition",
    edit,
    {
        "if not name: return": "if False: return\nif True: return",
        "x = a if done else b": "x = a if False else b\nx = a if True else b",
    },
)
