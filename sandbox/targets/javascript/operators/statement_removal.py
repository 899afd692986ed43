"""Leaves out a call or an assignment that no other operator leaves out."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import LISTENING, called_name, callee, is_handler_property
from sandbox.targets.javascript.operators import api_call, dom_update, event_handler
from sandbox.targets.operators import NOTHING, Edit, Operator
from scoring.analysis.script_trees import field, text

STATEMENTS = (
    "assignment_expression",
    "augmented_assignment_expression",
    "await_expression",
    "call_expression",
    "update_expression",
)


def edit(node: Node, script: Script) -> Edit | None:
    if node.type not in STATEMENTS or node.parent is None or node.parent.type != "expression_statement":
        return None
    # Without `super()` a class cannot be made, and a function that is called where it stands is often the whole script.
    wraps_code = text(callee(node)) == "super" or text(callee(node)).startswith("(")
    adds_a_handler = called_name(node) in LISTENING or is_handler_property(field(node, "left"))
    if wraps_code or adds_a_handler or any(other.edit(node, script) for other in (api_call, dom_update, event_handler)):
        return None
    return Edit(node, NOTHING)


OPERATOR = Operator(
    "statement_removal", edit, {"render(rows);": "void 0;", "total = sum;": "void 0;", "rows.push(row);": "void 0;"}
)
