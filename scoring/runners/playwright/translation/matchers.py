"""Translates `expect(subject).matcher(...)`: one that asks the page stays a call, and the others become comparisons."""

import ast
import re
from collections.abc import Sequence

from scoring.runners.playwright.translation.nodes import Assertion, Derived
from scoring.runners.playwright.translation.syntax import attribute, call, name

ORDERINGS: dict[str, type[ast.cmpop]] = {
    "to_be_greater_than": ast.Gt,
    "to_be_greater_than_or_equal": ast.GtE,
    "to_be_less_than": ast.Lt,
    "to_be_less_than_or_equal": ast.LtE,
}
OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.In: ast.NotIn,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
EQUALITIES = ("to_be", "to_equal", "to_strict_equal")
COMPARES_OTHERWISE = re.compile(
    r"to_(be_(close_to|instance_of|na_n)|contain_equal|have_property|match(_object|_snapshot)?)"
)
ANY_TEXT = re.compile(r"\^?(\.\*|\[\\s\\S\]\*)?")


def matcher_call(subject: ast.expr, matcher: str, arguments: Sequence[ast.expr], *, is_denied: bool) -> ast.expr:
    if matcher == "to_pass":
        return call(subject)
    test = _comparison(subject, matcher, arguments)
    if test:
        return Assertion(_denied(test) if is_denied else test)
    match matcher, arguments:
        case "to_have_text" | "to_contain_text", [ast.Constant(str(pattern), kind)] if kind and ANY_TEXT.fullmatch(
            pattern
        ):
            matcher = "to_contain_text"
            arguments = [ast.Constant("")]
    return call(attribute(call(name("expect"), subject), f"not_{matcher}" if is_denied else matcher), *arguments)


def _comparison(subject: ast.expr, matcher: str, arguments: Sequence[ast.expr]) -> ast.expr | None:
    """Returns None for a matcher of pages, locators and responses, or one of the suite's own."""
    match matcher, arguments:
        case ("to_be_truthy", _) | ("to_be" | "to_equal", [ast.Constant(True)]):
            return subject
        case ("to_be_falsy", _) | ("to_be" | "to_equal", [ast.Constant(False)]):
            return _denied(subject)
        case "to_be_null" | "to_be_undefined", _:
            return ast.Compare(subject, [ast.Is()], [ast.Constant(None)])
        case "to_be_defined", _:
            return ast.Compare(subject, [ast.IsNot()], [ast.Constant(None)])
        case "to_contain", [part]:
            return ast.Compare(part, [ast.In()], [subject])
        case "to_have_length", [length]:
            return ast.Compare(call(name("len"), subject), [ast.Eq()], [length])
        case "to_throw" | "to_throw_error", _:
            return what_is_thrown_by(call(subject))
        case _, [expected] if matcher in (*EQUALITIES, *ORDERINGS):
            return ast.Compare(subject, [ORDERINGS.get(matcher, ast.Eq)()], [expected])
    if COMPARES_OTHERWISE.fullmatch(matcher):
        return Derived([subject, *arguments])
    return None


def what_is_thrown_by(code: ast.expr) -> ast.expr:
    """No script defines this name, so the value counts as out of sight."""
    return Derived([code, name("(error)")])


def _denied(test: ast.expr) -> ast.expr:
    match test:
        case ast.Compare(left, [sign], others) if type(sign) in OPPOSITES:
            return ast.Compare(left, [OPPOSITES[type(sign)]()], others)
        case ast.UnaryOp(ast.Not(), operand):
            return operand
    return ast.UnaryOp(ast.Not(), test)
