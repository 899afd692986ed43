"""Answers small questions about Python syntax trees."""

from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Language, Node

from sandbox.source.project import OwnFile
from sandbox.source.scripts import Script
from scoring.analysis.script_trees import field, text

PYTHON = Language(tree_sitter_python.language())
STRINGS = ("string", "concatenated_string")
ASSIGNMENTS = ("assignment", "augmented_assignment")


def script_of(file: OwnFile) -> Script:
    return Script(file.path, file.content, range(len(file.content) + 1), grammar=PYTHON)


def parts_of(node: Node | None) -> list[Node]:
    return [part for part in node.named_children if part.type != "comment"] if node else []


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def enclosing_function(node: Node) -> Node | None:
    """A decorator runs where its function is defined, and so lies outside it."""
    return next((found for found in ancestors(node) if found.type == "function_definition"), None)


def scope_name(node: Node) -> str:
    definitions = (found for found in ancestors(node) if found.type in ("function_definition", "class_definition"))
    return ".".join(reversed([text(field(found, "name")) for found in definitions]))


def last_name(node: Node | None) -> str:
    """Returns `c` for `c`, `a.b.c` and `a.b.c(1)`."""
    if node and node.type == "call":
        return last_name(field(node, "function"))
    if node and node.type in ("identifier", "attribute"):
        return text(field(node, "attribute") or node)
    return ""


def arguments(call: Node | None) -> list[Node]:
    listed = field(call, "arguments")
    if listed and listed.type != "argument_list":  # a generator
        return [listed]
    return parts_of(listed)


def call_around(argument: Node) -> Node | None:
    parent = argument.parent
    if parent and parent.type == "keyword_argument":
        parent = parent.parent
    return parent.parent if parent and parent.type == "argument_list" else None


def unused_call(node: Node) -> Node | None:
    """Returns the call, if the node is one, awaited or not, that makes up a whole statement."""
    if node.parent is None or node.parent.type != "expression_statement":
        return None
    call = parts_of(node)[-1] if node.type == "await" and parts_of(node) else node
    return call if call.type == "call" else None


def condition_of(node: Node) -> Node | None:
    if node.type in ("if_statement", "elif_clause"):
        return field(node, "condition")
    if node.type == "conditional_expression":
        return parts_of(node)[1]
    if node.type == "if_clause":
        return parts_of(node)[0]
    return None


def is_a_condition(node: Node) -> bool:
    return node.parent is not None and condition_of(node.parent) == node


def is_a_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and node.named_children[0].type in STRINGS


def is_a_statement(node: Node) -> bool:
    return node.type.endswith("_statement") or node.type in ASSIGNMENTS


def indentation_of(node: Node, code: bytes) -> bytes | None:
    """Returns None unless the node starts its line."""
    before = code[code.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].removeprefix(b"\xef\xbb\xbf")
    return None if before.strip() else before


def has_its_own_lines(node: Node, code: bytes) -> bool:
    rest = code[node.end_byte : node.end_byte + 200].lstrip(b" \t")
    return indentation_of(node, code) is not None and not rest.startswith(b";")


def spaced(replacement: str, node: Node, code: bytes) -> str:
    """Keeps a word from fusing with the one before it, as it would in `if(done):`."""
    if code[node.start_byte - 1 : node.start_byte].isalnum():
        return f" {replacement}"
    return replacement


def never_runs_in_a_server(node: Node) -> bool:
    if node.type == "decorated_definition":  # a command for the terminal
        return any(last_name(parts_of(part)[0]) == "command" for part in node.children if part.type == "decorator")
    return node.type == "if_statement" and any(
        word in text(condition_of(node)) for word in ("__main__", "TYPE_CHECKING")
    )
