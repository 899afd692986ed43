"""Puts a handler that does nothing in place of the real one."""

from tree_sitter import Node

from sandbox.mutation.operators.base import NOTHING, Edit, Operator
from sandbox.mutation.operators.event_name import LISTENING
from sandbox.mutation.scripts import Script
from sandbox.mutation.syntax import field, is_argument, last_name, result_is_unused

HANDLERS = ("arrow_function", "function_expression", "identifier", "member_expression", "call_expression")


def edit(node: Node, script: Script) -> Edit | None:
    if node.type not in HANDLERS or node.parent is None:
        return None
    if script.in_attribute and node.type == "call_expression" and result_is_unused(node):
        return Edit(node, NOTHING)
    target = field(node.parent, "left")
    is_assigned = node.parent.type == "assignment_expression" and node != target and _is_handler_property(target)
    if not (is_assigned or is_argument(node, 1, LISTENING)):
        return None
    body = field(node, "body")
    is_empty = body is not None and body.type == "statement_block" and not body.named_children
    return None if is_empty else Edit(node, "() => {}")


def _is_handler_property(node: Node | None) -> bool:
    name = last_name(node)
    return field(node, "property") is not None and name.startswith("on") and name.islower() and len(name) > 4


OPERATOR = Operator(
    "event_handler",
    edit,
    {
        'form.addEventListener("submit", save)': 'form.addEventListener("submit", () => {})',
        "button.onclick = function () { save() }": "button.onclick = () => {}",
    },
)
