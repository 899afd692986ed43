"""Small questions about JavaScript syntax trees."""

from collections.abc import Callable, Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

JAVASCRIPT = Language(tree_sitter_javascript.language())
NAMES = ("identifier", "import", "member_expression")


def parse(code: bytes) -> Node:
    return Parser(JAVASCRIPT).parse(code).root_node


def walk(root: Node, *, skip: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """In source order, and without recursion: generated code nests deeper than Python's stack."""
    stack = [root]
    while stack:
        if not skip(node := stack.pop()):
            yield node
            stack += reversed(node.named_children)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def last_name(node: Node | None) -> str:
    """`c` for both `a.b.c` and `c`."""
    return text(field(node, "property") or node) if node and node.type in NAMES else ""


def callee(node: Node | None) -> Node | None:
    return field(node, "function") or field(node, "constructor")


def called_name(node: Node | None) -> str:
    """The function, method or class of a call; empty for anything else."""
    return last_name(callee(node))


def receiver_name(call: Node) -> str:
    """`classList` for `row.classList.add("x")`."""
    return last_name(field(callee(call), "object"))


def arguments(call: Node | None) -> list[Node]:
    listed = field(call, "arguments")
    return [node for node in listed.named_children if node.type != "comment"] if listed else []


def is_argument(node: Node, position: int, names: set[str]) -> bool:
    call = node.parent.parent if node.parent and node.parent.type == "arguments" else None
    return called_name(call) in names and arguments(call)[position : position + 1] == [node]


def result_is_unused(node: Node) -> bool:
    parent = node.parent
    return parent is not None and (
        parent.type == "expression_statement" or (parent.type == "arrow_function" and field(parent, "body") == node)
    )


def is_logging(node: Node) -> bool:
    return node.type == "call_expression" and receiver_name(node) in ("console", "logger")


def is_name(literal: Node) -> bool:
    """A literal that names a property or a module stands where no expression may."""
    parent = literal.parent
    if parent and parent.type in ("import_specifier", "export_specifier", "namespace_export"):
        return True
    if parent and parent.parent and parent.parent.parent and parent.parent.parent.type == "import_attribute":
        return True
    return any(field(parent, role) == literal for role in ("key", "name", "property", "source"))
