"""Leaves out a call to storage, the network, a dialog, a timer or another browser API."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import called_name, callee, receiver_name, result_is_unused
from sandbox.targets.operators import NOTHING, Edit, Operator
from scoring.analysis.script_trees import field

FUNCTIONS = {
    *("fetch", "send", "sendBeacon", "alert", "setTimeout", "setInterval", "clearTimeout", "clearInterval"),
    *("preventDefault", "stopPropagation", "dispatchEvent", "setData", "execCommand"),
    *("click", "focus", "submit", "play", "pause", "requestFullscreen"),
}
OBJECTS = {"localStorage", "sessionStorage", "clipboard", "speechSynthesis", "history", "location"}
PROMISE_METHODS = {"then", "catch", "finally"}


def edit(node: Node, script: Script) -> Edit | None:
    # In a handler attribute, event_handler makes the same edit.
    if node.type not in ("call_expression", "await_expression") or script.in_attribute or not result_is_unused(node):
        return None
    call = node.named_children[0] if node.type == "await_expression" else node
    while called_name(call) in PROMISE_METHODS:
        earlier = field(callee(call), "object")
        if not earlier:
            break
        call = earlier
    if called_name(call) in FUNCTIONS or receiver_name(call) in OBJECTS:
        return Edit(node, NOTHING)
    return None


OPERATOR = Operator(
    "api_call",
    edit,
    {
        "localStorage.setItem(key, value);": "void 0;",
        "fetch(url).then(show).catch(complain);": "void 0;",
        "event.preventDefault();": "void 0;",
    },
)
