"""Finds the ids, test ids, classes and names that pages have, and that scripts give."""

import html
import re
from collections.abc import Iterator

from tree_sitter import Node

from sandbox.source.scripts import Script, attributes_of, parse_html
from sandbox.source.syntax import arguments, called_name, last_name, receiver_name, walk
from scoring.analysis.script_trees import field, text
from scoring.model.data_flow import HOLE
from scoring.model.source import ANCHOR_KINDS, Anchor, anchors_from

PROPERTIES = {"id": "id", "className": "class", "name": "name"}
TEXTS = ("string", "template_string", "binary_expression")


def anchors_in_page(file: str, page: Node) -> Iterator[Anchor]:
    for node in walk(page):
        for attribute, value in attributes_of(node).items():
            for anchor in anchors_from(attribute, html.unescape(value)):
                yield Anchor(file=file, line=node.start_point.row + 1, anchor=anchor)


def anchors_in_script(script: Script) -> Iterator[Anchor]:
    for node in walk(script.tree):
        for attribute, value in _attributes_set_by(node):
            for anchor in anchors_from(attribute, value):
                yield Anchor(file=script.file, line=script.line_of(node), anchor=anchor, made_by_script=True)


def string_value(node: Node | None) -> str:
    """Returns the string's text, with an ellipsis for each part that is computed."""
    parts = []
    while node and node.type == "binary_expression" and text(field(node, "operator")) == "+":
        parts.append(string_value(field(node, "right")))
        node = field(node, "left")
    if node is None or node.type not in ("string", "template_string"):
        return "".join([HOLE, *reversed(parts)])
    pieces = (HOLE if part.type == "template_substitution" else text(part) for part in node.named_children)
    return "".join([*(re.sub(r"^\\[nt]$", " ", piece).removeprefix("\\") for piece in pieces), *reversed(parts)])


def _attributes_set_by(node: Node) -> Iterator[tuple[str, str]]:
    given = arguments(node)
    target = field(node, "left")
    if node.type == "assignment_expression" and field(target, "object"):
        yield _attribute_behind(target), string_value(field(node, "right"))
    elif called_name(node) in ("setAttribute", "attr") and len(given) == 2:
        name = string_value(given[0])
        attributes = ANCHOR_KINDS if name == HOLE else [name]
        yield from ((attribute, string_value(given[1])) for attribute in attributes)
    elif called_name(node) in ("add", "toggle", "replace") and receiver_name(node) == "classList":
        classes = given[:1] if called_name(node) == "toggle" else given
        yield from (("class", string_value(name)) for name in classes)
    elif node.type in TEXTS and (node.parent is None or node.parent.type != "binary_expression"):
        markup = string_value(node)
        if "<" in markup:
            for tag in walk(parse_html(markup.encode())):
                yield from attributes_of(tag).items()


def _attribute_behind(target: Node | None) -> str:
    """Returns the attribute that an assignment to this property sets, or an empty text."""
    name = last_name(target)
    if last_name(field(target, "object")) == "dataset":
        return "data-" + re.sub("(?=[A-Z])", "-", name).lower()
    return PROPERTIES.get(name, "")
