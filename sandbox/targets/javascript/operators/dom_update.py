"""Leaves out a change to the page."""

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import arguments, called_name, last_name, receiver_name, result_is_unused
from sandbox.targets.operators import NOTHING, Edit, Operator
from scoring.analysis.script_trees import field

PROPERTIES = {
    *("textContent", "innerText", "innerHTML", "outerHTML", "value", "checked", "selectedIndex"),
    *("className", "style", "src", "href", "title", "placeholder", "disabled", "hidden", "readOnly"),
}
PROPERTY_BAGS = {"classList", "dataset", "style"}
METHODS = {
    *("append", "appendChild", "prepend", "before", "after", "insertBefore", "remove", "removeChild"),
    *("replaceChild", "replaceChildren", "replaceWith", "insertAdjacentElement", "insertAdjacentHTML"),
    *("setAttribute", "removeAttribute", "toggleAttribute", "reset", "showModal"),
    *("addClass", "removeClass", "toggleClass", "hide", "show", "empty"),  # jQuery
}
JQUERY_SETTERS = {"attr", "css", "html", "text", "val"}


def _updates_the_page(node: Node) -> bool:
    if node.type in ("assignment_expression", "augmented_assignment_expression"):
        owner = field(field(node, "left"), "object")
        return owner is not None and (last_name(field(node, "left")) in PROPERTIES or last_name(owner) in PROPERTY_BAGS)
    if node.type != "call_expression" or not field(field(node, "function"), "object"):
        return False
    name = called_name(node)
    is_setter = name in JQUERY_SETTERS and bool(arguments(node))
    return name in METHODS or is_setter or (receiver_name(node) in PROPERTY_BAGS and name != "contains")


def edit(node: Node, script: Script) -> Edit | None:
    if script.in_attribute and node.type == "call_expression":
        return None  # event_handler makes the same edit
    return Edit(node, NOTHING) if _updates_the_page(node) and result_is_unused(node) else None


OPERATOR = Operator(
    "dom_update",
    edit,
    {
        "total.textContent = sum;": "void 0;",
        "row.style.display = shown;": "void 0;",
        "rows.forEach(row => row.classList.add(done))": "rows.forEach(row => void 0)",
        "list.appendChild(row);": "void 0;",
    },
)
