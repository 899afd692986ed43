"""Leaves out a call, a `raise` or a change to an object, where no other operator does."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.targets.operators import Edit, Operator
from sandbox.targets.python_sources.operators import permission_removal, write_removal
from sandbox.targets.python_sources.syntax import has_its_own_lines, last_name, unused_call
from scoring.analysis.script_trees import field


def edit(node: Node, script: Script) -> Edit | None:
    if permission_removal.edit(node, script) or write_removal.edit(node, script):
        return None
    call = unused_call(node)
    if call and last_name(call) != "__init__":
        return Edit(node, "None")
    # Without its first assignment, a variable would only be missing.
    target = field(node, "left")
    changes_an_object = node.type == "assignment" and target is not None and target.type in ("attribute", "subscript")
    is_removable = changes_an_object or node.type in ("augmented_assignment", "delete_statement", "raise_statement")
    if is_removable and has_its_own_lines(node, script.code):
        return Edit(node, "pass")
    return None


OPERATOR = Operator(
    "statement_removal",
    edit,
    {"notify(user)": "None", "note.title = title": "pass", "total += price": "pass", "raise ValueError": "pass"},
)
