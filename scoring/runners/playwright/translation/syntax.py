"""Reads tree-sitter's nodes, and gives their names and places to Python's."""

import ast
import builtins
import re
import sys
from typing import TypeVar

from tree_sitter import Node

from scoring.analysis.script_trees import field, parts, text
from scoring.model.naming import BETWEEN_CAMEL_CASE_WORDS
from scoring.runners.playwright.translation.nodes import WRITTEN

Placed = TypeVar("Placed", ast.expr, ast.stmt)

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
# These only say what type their first child has.
WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
# The interpreter knows something about each of these names, which a script's own would contradict.
PYTHONS_NAMES = {*dir(builtins), *sys.stdlib_module_names, "context", "self"} - {"test"}
OWN_SPELLINGS = {
    "$": "query_selector",
    "$$": "query_selector_all",
    "$eval": "eval_on_selector",
    "$$eval": "eval_on_selector_all",
    "and": "and_",
    "continue": "continue_",
    "constructor": "__init__",
    "or": "or_",
}
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}
CODE_POINT = re.compile(r"\\[ux]\{?([0-9a-fA-F]+)\}?")


def required(node: Node, name: str) -> Node:
    found = field(node, name)
    assert found, "the grammar demands it"
    return found


def unwrapped(node: Node) -> Node:
    while node.type in WRAPPERS:
        node = parts(node)[0]
    return node


def has_word(node: Node, word: str) -> bool:
    return any(child.type == word for child in node.children)


def placed(made: Placed, node: Node) -> Placed:
    made.lineno = node.start_point.row + 1
    made.end_lineno = node.end_point.row + 1
    setattr(made, WRITTEN, text(node))
    return made


def variable_name(name: str) -> str:
    return f"{name}$" if name in PYTHONS_NAMES else name


def member_name(name: str) -> str:
    """Returns `wait_for_url` for `waitForURL`."""
    return OWN_SPELLINGS.get(name) or re.sub(BETWEEN_CAMEL_CASE_WORDS, "_", name).lower()


def string_value(node: Node) -> str:
    """The node is a string, or a piece of one."""
    if node.type == "string":
        return "".join(map(string_value, parts(node)))
    written = text(node)
    if node.type != "escape_sequence":
        return written
    if code := CODE_POINT.fullmatch(written):
        return chr(min(int(code[1], 16), sys.maxunicode))
    return ESCAPES.get(written[1:], written[1:])


def name(identifier: str) -> ast.Name:
    return ast.Name(identifier, ast.Load())


def call(function: ast.expr, *arguments: ast.expr) -> ast.Call:
    return ast.Call(function, list(arguments), [])


def attribute(owner: ast.expr, member: str) -> ast.Attribute:
    return ast.Attribute(owner, member, ast.Load())
