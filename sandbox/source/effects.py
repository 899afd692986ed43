"""Finds what scripts listen for, keep and reach out to."""

from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from sandbox.source.anchors import string_value
from sandbox.source.scripts import Script, attributes_of
from sandbox.source.syntax import (
    LISTENING,
    arguments,
    called_name,
    callee,
    enclosing_function,
    is_handler_property,
    last_name,
    walk,
)
from scoring.analysis.script_trees import field, text
from scoring.model.source import ApiUse, Handler, Variable

STORAGE = "localStorage sessionStorage indexedDB cookie"
APIS = {
    "storage": STORAGE,
    "network": "fetch XMLHttpRequest WebSocket EventSource sendBeacon ajax getJSON axios",
    "speech": "speechSynthesis SpeechSynthesisUtterance SpeechRecognition webkitSpeechRecognition",
    "clipboard": "clipboard execCommand",
    "notification": "Notification",
    "media": "Audio AudioContext mediaDevices play",
    "geolocation": "geolocation",
    "dialog": "alert confirm prompt",
    "clock": "Date",
    "chance": "random",
    "locale": "Intl language toLocaleDateString toLocaleString toLocaleTimeString",
}
API_OF = {name: api for api, names in APIS.items() for name in names.split()}
CHANGING_METHODS = {"add", "clear", "delete", "pop", "push", "reverse", "set", "shift", "sort", "splice", "unshift"}


def _brief(node: Node | None) -> str:
    return " ".join(text(node).split())[:120]


def handlers_in_page(file: str, page: Node) -> Iterator[Handler]:
    for node in walk(page):
        attributes = attributes_of(node)
        for name in attributes:
            if name.startswith("on"):
                target = text(node.named_children[0])
                if "id" in attributes:
                    target += f"#{attributes['id']}"
                yield Handler(file=file, line=node.start_point.row + 1, event=name[2:], target=target)


def handlers_in_script(script: Script) -> Iterator[Handler]:
    for node in walk(script.tree):
        if called_name(node) in LISTENING and len(arguments(node)) > 1:
            event = string_value(arguments(node)[0])
            owner = callee(node)
        elif node.type == "assignment_expression" and is_handler_property(field(node, "left")):
            owner = field(node, "left")
            event = last_name(owner)[2:]
        else:
            continue
        target = _brief(field(owner, "object")) or "window"
        yield Handler(file=script.file, line=script.line_of(node), event=event, target=target)


def state_of(script: Script) -> Iterator[Variable]:
    """Yields the variables that a function changes, though they are declared outside it."""
    changes: dict[str, list[Node]] = defaultdict(list)
    for node in walk(script.tree):
        if node.type in ("assignment_expression", "augmented_assignment_expression", "update_expression"):
            target = field(node, "left") or field(node, "argument")
            if target and target.type == "subscript_expression":
                target = field(target, "object")
            changes[text(target)].append(node)
        elif called_name(node) in CHANGING_METHODS:
            changes[text(field(callee(node), "object"))].append(node)
    for node in walk(script.tree):
        if node.type == "variable_declarator":
            scope = enclosing_function(node) or script.tree
            name = text(field(node, "name"))
            inside = [change for change in changes[name] if scope.start_byte <= change.start_byte < scope.end_byte]
            lines = [script.line_of(change) for change in inside if enclosing_function(change) not in (None, scope)]
            if lines:
                yield Variable(file=script.file, line=script.line_of(node), name=name, changed_at=tuple(lines))


def api_uses(script: Script) -> Iterator[ApiUse]:
    for node in walk(script.tree):
        if node.type not in ("identifier", "property_identifier"):
            continue
        if api := API_OF.get(text(node)):
            use = node
            while use.parent and use.parent.type == "member_expression":
                use = use.parent
            if use.parent and callee(use.parent) == use:
                use = use.parent
            yield ApiUse(file=script.file, line=script.line_of(node), api=api, detail=_brief(use))


def resources_in_page(file: str, page: Node) -> Iterator[ApiUse]:
    """Yields the scripts and styles that come from other hosts."""
    for node in walk(page):
        attributes = attributes_of(node)
        is_script = bool(attributes) and text(node.named_children[0]).lower() == "script"
        url = attributes.get("src" if is_script else "href", "")
        if (is_script or attributes.get("rel") == "stylesheet") and url.startswith(("http:", "https:", "//")):
            yield ApiUse(file=file, line=node.start_point.row + 1, api="script" if is_script else "style", detail=url)
