"""Swaps `true` and `false`."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import is_argument
from sandbox.targets.operators import Edit, Operator

REPLACEMENTS = {"true": "false", "false": "true"}


def edit(node: Node, _script: Script) -> Edit | None:
    if node.type not in REPLACEMENTS:
        return None
    sets_phase = is_argument(node, 2, {"addEventListener"})
    return Edit(node, REPLACEMENTS[node.type], "it changes only the listener's phase" if sets_phase else None)


OPERATOR = Operator("boolean_literal", edit, {"done = true": "done = false", "f(false)": "f(true)"})
