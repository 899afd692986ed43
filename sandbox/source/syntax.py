"""Answers small questions about JavaScript syntax trees."""

from collections.abc import Callable, Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from scoring.analysis.script_trees import field, parts, text

JAVASCRIPT = Language(tree_sitter_javascript.language())
FUNCTIONS = (
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
)
LISTENING = {"addEventListener", "on", "one", "once"}
NAMES = ("identifier", "import", "member_expression")


def parse(code: bytes, grammar: Language = JAVASCRIPT) -> Node:
    return Parser(grammar).parse(code).root_node


def walk(root: Node, *, skip: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Yields the nodes in source order. It uses no recursion, since generated code nests deeper than Python's stack."""
    stack = [root]
    while stack:
        node = stack.pop()
        if not skip(node):
            yield node
            stack += reversed(node.named_children)


def depth_of(root: Node) -> int:
    depth = 0
    level = [root]
    while level := [child for node in level for child in node.named_children]:
        depth += 1
    return depth


def last_name(node: Node | None) -> str:
    """Returns `c` for both `a.b.c` and `c`."""
    if node and node.type in NAMES:
        return text(field(node, "property") or node)
    return ""


def callee(node: Node | None) -> Node | None:
    return field(node, "function") or field(node, "constructor")


def called_name(node: Node | None) -> str:
    """Returns the name of a call's function, method or class, and an empty text for anything else."""
    return last_name(callee(node))


def receiver_name(call: Node) -> str:
    """Returns `classList` for `row.classList.add("x")`."""
    return last_name(field(callee(call), "object"))


def arguments(call: Node | None) -> list[Node]:
    return parts(field(call, "arguments"))


def enclosing_function(node: Node) -> Node | None:
    function = node.parent
    while function and function.type not in FUNCTIONS:
        function = function.parent
    return function


def function_name(function: Node | None) -> str:
    """Returns the function's name. A nameless one is named after what it is assigned or passed to."""
    holder = function.parent if function else None
    if holder and holder.type == "arguments" and not field(function, "name"):
        labels = [text(argument)[1:-1] for argument in arguments(holder.parent) if argument.type == "string"]
        return "".join(text(callee(holder.parent)).split())[-40:] + "".join(labels)
    return text(field(function, "name") or field(holder, "name") or field(holder, "left") or field(holder, "key"))


def is_argument(node: Node, position: int, names: set[str]) -> bool:
    call = node.parent.parent if node.parent and node.parent.type == "arguments" else None
    return called_name(call) in names and arguments(call)[position : position + 1] == [node]


def result_is_unused(node: Node) -> bool:
    parent = node.parent
    return parent is not None and (
        parent.type == "expression_statement" or (parent.type == "arrow_function" and field(parent, "body") == node)
    )


def starts_a_statement(node: Node) -> bool:
    parent = node.parent
    while parent and parent.start_byte == node.start_byte and parent.type != "expression_statement":
        parent = parent.parent
    return parent is not None and parent.start_byte == node.start_byte


def is_handler_property(node: Node | None) -> bool:
    name = last_name(node)
    return field(node, "property") is not None and name.startswith("on") and name.islower() and len(name) > 4


def is_logical(node: Node | None) -> bool:
    return node is not None and node.type == "binary_expression" and text(field(node, "operator")) in ("&&", "||", "??")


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
