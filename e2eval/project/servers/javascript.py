"""Finds in JavaScript the port that a server listens on, and the address to which a front end sends its requests."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from sandbox.source.syntax import arguments, called_name, parse, walk
from scoring.analysis.script_trees import field, text

LOCAL_ORIGIN = re.compile(r"https?://(?:localhost|127\.0\.0\.1)(?::\d{2,5})?")
NAMES = ("identifier", "shorthand_property_identifier", "property_identifier")
# In a front end's settings, these keys hold its own address.
OWN_ADDRESS = ("origin", "open", "site", "base", "publicPath")


class Listening(NamedTuple):
    variable: str | None
    """This variable of the environment sets the port."""
    port: int | None


def listening_in(code: str) -> Listening | None:
    """Returns None if the code has no call of `listen`."""
    nodes = list(walk(parse(code.encode())))
    calls = [node for node in nodes if called_name(node) == "listen" and arguments(node)]
    if not calls:
        return None
    parts = [text(node).strip("'\"") for node in _made_of(arguments(calls[0])[0], nodes)]
    variables = [found[1] for part in parts if (found := re.fullmatch(r"process\.env\W+(\w*PORT\w*)\W*", part))]
    if "PORT" in parts and re.search(r"\bPORT\b[^}]*\}\s*=\s*process\.env", code):
        variables.append("PORT")
    ports = [int(part) for part in parts if re.fullmatch(r"[1-9]\d{2,4}", part)]
    return Listening(next(iter(variables), None), next(iter(ports), None))


def _made_of(expression: Node, nodes: list[Node]) -> Iterator[Node]:
    """Gives the parts of an expression, and of the values of the names in it."""
    values: dict[str, Node] = {}
    for node in nodes:
        if node.type in ("variable_declarator", "object_assignment_pattern", "pair"):
            name = field(node, "name") or field(node, "left") or field(node, "key")
            value = field(node, "value") or field(node, "right")
            if value:
                values.setdefault(text(name), value)
    waiting = [expression]
    for each in waiting:
        for node in walk(each, skip=lambda node: node.type in ("arrow_function", "function_expression")):
            yield node
            is_key = node == field(node.parent, "key")
            if node.type in NAMES and not is_key and text(node) in values:
                waiting.append(values.pop(text(node)))


def proxied_origin(code: str) -> str | None:
    """Returns the local address that a front end's settings pass requests on to. Its port is missing if computed."""
    nodes = list(walk(parse(code.encode())))
    if not any(node.type != "comment" and not node.children and _is_about_a_proxy(node) for node in nodes):
        return None
    for node in nodes:
        if node.type in ("string", "template_string") and text(field(node.parent, "key")) not in OWN_ADDRESS:
            found = LOCAL_ORIGIN.search(text(node))
            if found:
                return found[0]
    return None


def _is_about_a_proxy(node: Node) -> bool:
    return bool(re.search("proxy|rewrites|^target$", text(node), re.IGNORECASE))
