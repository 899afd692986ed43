"""Puts a handler that does nothing in place of the real one."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import LISTENING, is_argument, is_handler_property, result_is_unused
from sandbox.targets.operators import NOTHING, Edit, Operator
from scoring.analysis.script_trees import field

HANDLERS = ("arrow_function", "function_expression", "identifier", "member_expression", "call_expression")


def edit(node: Node, script: Script) -> Edit | None:
    if node.type not in HANDLERS or node.parent is None:
        return None
    if script.in_attribute and node.type == "call_expression" and result_is_unused(node):
        return Edit(node, NOTHING)
    target = field(node.parent, "left")
    is_assigned = node.parent.type == "assignment_expression" and node != target and is_handler_property(target)
    if not (is_assigned or is_argument(node, 1, LISTENING)):
        return None
    body = field(node, "body")
    is_empty = body is not None and body.type == "statement_block" and not body.named_children
    return None if is_empty else Edit(node, "() => {}")


OPERATOR = Operator(
    "event_handler",
    edit,
    {
        'form.addEventListener("submit", save)': 'form.addEventListener("submit", () => {})',
        "button.onclick = function () { save() }": "button.onclick = () => {}",
    },
)
