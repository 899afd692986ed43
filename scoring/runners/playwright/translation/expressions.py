"""Translates expressions, other than calls and functions. This is the first layer of the translator."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable

from tree_sitter import Node

from scoring.analysis.script_trees import field, parts, text
from scoring.runners.playwright.translation.nodes import REGEX, REGEX_OF_ANY_CASE, Closure, Derived
from scoring.runners.playwright.translation.syntax import (
    FUNCTIONS,
    attribute,
    call,
    member_name,
    name,
    placed,
    required,
    string_value,
    unwrapped,
    variable_name,
)

CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
COMPARISONS: dict[str, type[ast.cmpop]] = {
    **dict.fromkeys(("==", "==="), ast.Eq),
    **dict.fromkeys(("!=", "!=="), ast.NotEq),
    "<": ast.Lt,
    "<=": ast.LtE,
    ">": ast.Gt,
    ">=": ast.GtE,
    "in": ast.In,
}
CONNECTIVES: dict[str, type[ast.boolop]] = {"&&": ast.And, "||": ast.Or}
# What these give depends only on what they are given.
PURE_GLOBALS = {
    *("Array", "Boolean", "Buffer", "Infinity", "Intl", "JSON", "Map", "Math", "NaN", "Number", "Object", "Promise"),
    *("RegExp", "Set", "String", "URL", "URLSearchParams", "atob", "btoa", "console", "isFinite", "isNaN"),
    *("decodeURI", "decodeURIComponent", "encodeURI", "encodeURIComponent", "parseFloat", "parseInt"),
}


class Expressions(ABC):
    def __init__(self) -> None:
        self.aliases: dict[str, str] = {}
        """It maps each name that is imported under another to the name that its module gave it."""
        self.namespaces: set[str] = set()

    @abstractmethod
    def closure(self, node: Node) -> Closure: ...

    def expression(self, node: Node) -> ast.expr:
        node = unwrapped(node)
        if node.type in FUNCTIONS:
            return placed(self.closure(node), node)
        if node.type in CONSTANTS:
            return placed(ast.Constant(CONSTANTS[node.type]), node)
        translate: Callable[[Node], ast.expr] = getattr(self, f"_{node.type}", self._derived)
        return placed(translate(node), node)

    def key(self, node: Node) -> ast.expr:
        if node.type.endswith(("identifier", "identifier_pattern")):
            return ast.Constant(member_name(text(node)))
        return self.expression(node)

    def _derived(self, node: Node) -> ast.expr:
        return Derived([self.expression(part) for part in parts(node) if "type" not in part.type])

    def _identifier(self, node: Node) -> ast.expr:
        if text(node) in PURE_GLOBALS:
            return Derived([])
        return name(variable_name(self.aliases.get(text(node), text(node))))

    _shorthand_property_identifier = _identifier

    def _this(self, _node: Node) -> ast.expr:
        return name("self")

    def _super(self, _node: Node) -> ast.expr:
        return call(name("super"))

    def _number(self, node: Node) -> ast.expr:
        return ast.Constant(int(text(node)) if text(node).isdecimal() else text(node))

    def _string(self, node: Node) -> ast.expr:
        return ast.Constant(string_value(node))

    def _regex(self, node: Node) -> ast.expr:
        kind = REGEX_OF_ANY_CASE if "i" in text(field(node, "flags")) else REGEX
        return ast.Constant(text(field(node, "pattern")), kind)

    def _template_string(self, node: Node) -> ast.expr:
        if all(part.type != "template_substitution" for part in parts(node)):
            return ast.Constant("".join(map(string_value, parts(node))))
        pieces: list[ast.expr] = []
        for part in parts(node):
            if part.type == "template_substitution":
                pieces.append(ast.FormattedValue(self.expression(parts(part)[0]), -1, None))
            else:
                pieces.append(ast.Constant(string_value(part)))
        return ast.JoinedStr(pieces)

    def _array(self, node: Node) -> ast.expr:
        return ast.List([self.expression(item) for item in parts(node)], ast.Load())

    def _spread_element(self, node: Node) -> ast.expr:
        return ast.Starred(self.expression(parts(node)[0]), ast.Load())

    def _object(self, node: Node) -> ast.expr:
        found = ast.Dict([], [])
        for part in parts(node):
            if part.type == "pair":
                found.keys.append(self.key(required(part, "key")))
                found.values.append(self.expression(required(part, "value")))
            elif part.type == "method_definition":
                found.keys.append(self.key(required(part, "name")))
                found.values.append(placed(self.closure(part), part))
            elif part.type == "spread_element":
                found.keys.append(None)
                found.values.append(self.expression(parts(part)[0]))
            else:
                found.keys.append(self.key(part))
                found.values.append(self.expression(part))
        return found

    def _member_expression(self, node: Node) -> ast.expr:
        owner = required(node, "object")
        member = text(field(node, "property"))
        if text(owner) in self.namespaces:
            return name(variable_name(member))
        if member == "length":
            return call(name("len"), self.expression(owner))
        return attribute(self.expression(owner), member_name(member))

    def _subscript_expression(self, node: Node) -> ast.expr:
        whole = self.expression(required(node, "object"))
        return ast.Subscript(whole, self.expression(required(node, "index")), ast.Load())

    def _await_expression(self, node: Node) -> ast.expr:
        return ast.Await(self.expression(parts(node)[0]))

    def _unary_expression(self, node: Node) -> ast.expr:
        operand = self.expression(required(node, "argument"))
        match text(field(node, "operator")):
            case "!":
                return ast.UnaryOp(ast.Not(), operand)
            case "-":
                return ast.UnaryOp(ast.USub(), operand)
        return Derived([operand])

    def _binary_expression(self, node: Node) -> ast.expr:
        left = self.expression(required(node, "left"))
        right = self.expression(required(node, "right"))
        operator = text(field(node, "operator"))
        if operator in COMPARISONS:
            return ast.Compare(left, [COMPARISONS[operator]()], [right])
        if operator in CONNECTIVES:
            return ast.BoolOp(CONNECTIVES[operator](), [left, right])
        if operator == "+":
            return ast.BinOp(left, ast.Add(), right)
        return Derived([left, right])

    def _ternary_expression(self, node: Node) -> ast.expr:
        test, body, other = (
            self.expression(required(node, part)) for part in ("condition", "consequence", "alternative")
        )
        return ast.IfExp(test, body, other)
