"""Says which expressions can be evaluated once more without the page noticing."""

import re

from tree_sitter import Node

from sandbox.source.scripts import ApplicationSource
from sandbox.source.syntax import FUNCTIONS, called_name, callee, function_name, walk
from scoring.analysis.script_trees import field, text

PARTS = {
    *("identifier", "this", "undefined", "null", "true", "false", "number", "comment", "optional_chain"),
    *("string", "string_fragment", "escape_sequence", "template_string", "template_substitution"),
    *("regex", "regex_pattern", "regex_flags", "property_identifier", "arguments", "parenthesized_expression"),
    *("member_expression", "subscript_expression", "binary_expression", "ternary_expression"),
}
GLOBALS = {"Boolean", "Number", "String", "isFinite", "isNaN", "parseFloat", "parseInt"}
METHODS = {
    *("isArray", "isInteger", "abs", "ceil", "floor", "max", "min", "pow", "round", "sqrt", "trunc"),
    *("charAt", "endsWith", "includes", "indexOf", "padEnd", "padStart", "slice", "split", "startsWith", "substring"),
    *("toFixed", "toLowerCase", "toString", "toUpperCase", "trim", "has", "hasOwnProperty"),
    *("getDate", "getDay", "getFullYear", "getHours", "getItem", "getMinutes", "getMonth", "getTime", "toISOString"),
    *("closest", "contains", "getAttribute", "getElementById", "hasAttribute", "matches"),
    *("querySelector", "querySelectorAll"),
}
# With one of these, merely reading or converting a value can run the application's code.
HOOKS = re.compile(rb"\bProxy\b|definePropert|__defineGetter__|toPrimitive|\b[gs]et\s+[\w$#]+\s*\(")
OUTSIDE_SCRIPT = re.compile(rb"""(?i)(<script[^>]*\bsrc\s*=|\bfrom|\bimport\W?)\s*["']?(https?:)?//""")


def reading_is_harmless(source: ApplicationSource) -> bool:
    """Says whether reading a value runs none of the application's code. What a library does is not known."""
    if source.left_alone or any(map(OUTSIDE_SCRIPT.search, source.contents.values())):
        return False
    for script in source.scripts:
        own = {function_name(node).rpartition(".")[2] for node in walk(script.tree) if node.type in FUNCTIONS}
        if HOOKS.search(script.code) or own & {*GLOBALS, *METHODS, "valueOf", "addEventListener"}:
            return False
    return True


def is_pure(expression: Node | None) -> bool:
    """The answer holds only if reading is harmless."""
    return expression is not None and all(map(_is_pure_part, walk(expression)))


def _is_pure_part(node: Node) -> bool:
    if node.type == "call_expression":
        receiver = field(callee(node), "object")
        is_fresh_test = called_name(node) == "test" and receiver is not None and receiver.type == "regex"
        is_pure_method = receiver is not None and called_name(node) in METHODS
        return called_name(node) in GLOBALS or is_pure_method or is_fresh_test
    return node.type in PARTS or (node.type == "unary_expression" and text(field(node, "operator")) != "delete")
