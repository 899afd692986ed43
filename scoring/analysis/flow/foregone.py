"""Finds assertions that hold for every value that they can get. Getting the value may still fail, as a lookup does."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from scoring.analysis.flow.abstract import Known
from scoring.analysis.flow.collected import Collected
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.steps.modules import Function, walk_scope

# This ends the search through a helper that calls itself.
MOST_HOPS = 6
STRING_ASPECTS = {"text", "value", "title", "url"}
WAITS_FOR_AN_ELEMENT = re.compile(r"(presence|visibility)_of_element_located|element_to_be_clickable")


@dataclass(frozen=True)
class Origins:
    """Traces an expression that has been evaluated back through variables and the project's helpers."""

    frame: CallFrame
    collected: Collected
    helper: Function | None = None
    """This is the function in which the expression stands, unless that is the frame's own."""
    hops: int = 0

    def is_text_of_an_element(self, node: ast.expr) -> bool:
        return self._every_origin_fits(node, Origins._is_text)

    def is_a_collection(self, node: ast.expr) -> bool:
        return self._every_origin_fits(node, Origins._is_collection)

    def calls_a_library(self, node: ast.expr, name: str) -> bool:
        match node:
            case ast.Call(ast.Attribute(attr=called)) if called == name:
                return not any(callee.functions for callee in self.collected.callees.get(node, ()))
        return False

    def _is_text(self, node: ast.expr) -> bool:
        match node:
            case ast.Attribute(owner, "text"):
                return self._every_origin_fits(owner, Origins._is_element)
            case ast.Call(ast.Attribute(text, "strip" | "lower" | "upper")):
                return self.is_text_of_an_element(text)
        return False

    def _is_element(self, node: ast.expr) -> bool:
        match node:
            case ast.Call(ast.Attribute(attr="until"), [ast.Call(ast.Attribute(attr=name) | ast.Name(name)), *_]):
                return bool(WAITS_FOR_AN_ELEMENT.fullmatch(name))
        return self.calls_a_library(node, "find_element")

    def _is_collection(self, node: ast.expr) -> bool:
        return isinstance(node, ast.ListComp | ast.List) or self.calls_a_library(node, "find_elements")

    def _every_origin_fits(self, node: ast.expr, fits: "Callable[[Origins, ast.expr], bool]") -> bool:
        """Returns whether every expression that may have given this value fits."""
        if self.hops > MOST_HOPS:
            return False
        if isinstance(node, ast.Name):
            assigned = self._assigned(node.id)
            return assigned is not None and self._within(self.helper)._every_origin_fits(assigned, fits)
        callees = self.collected.callees.get(node, []) if isinstance(node, ast.Call) else []
        if not any(callee.functions for callee in callees):
            return fits(self, node)
        if any(callee.is_unknown for callee in callees):
            return False
        functions = {one.function for callee in callees for one in callee.functions}
        return all(self._always_returns(function, fits) for function in functions)

    def _always_returns(self, function: Function | ast.Lambda, fits: "Callable[[Origins, ast.expr], bool]") -> bool:
        if not isinstance(function, ast.FunctionDef) or function.decorator_list:
            return False
        if not isinstance(function.body[-1], ast.Return):  # it may run off its end, and give None
            return False
        returned = [node.value for node in walk_scope(function) if isinstance(node, ast.Return)]
        return all(value is not None and self._within(function)._every_origin_fits(value, fits) for value in returned)

    def _assigned(self, name: str) -> ast.expr | None:
        if self.helper is None:
            return self.frame.expressions.get(name)
        values = _values_given_to(name, self.helper)
        return values[0] if len(values) == 1 else None

    def _within(self, helper: Function | None) -> "Origins":
        return Origins(self.frame, self.collected, helper, self.hops + 1)


def only_shows_an_element(test: ast.expr, value: Known, origins: Origins) -> bool:
    """Returns whether it asserts that an element's text is not None, which holds once the element is found."""
    subject = _said_not_to_be_none(test)
    return subject is not None and not value.is_unknown and origins.is_text_of_an_element(subject)


def is_foregone(test: ast.expr, value: Known, origins: Origins) -> bool:
    """Returns whether the test is certain to be true, if evaluating it raises nothing."""
    if value.is_unknown:
        return False
    is_of_a_string = all(read.aspect in STRING_ASPECTS for read in value.reads)
    subject = _said_not_to_be_none(test)
    if subject is not None:
        return origins.is_a_collection(subject) or (is_of_a_string and origins.calls_a_library(subject, "find"))
    match test:
        case ast.Compare(position, [ast.GtE()], [ast.UnaryOp(ast.USub(), ast.Constant(1))]):
            return is_of_a_string and origins.calls_a_library(position, "find")
        case ast.Call(ast.Name("isinstance"), [ast.Compare(), ast.Name("bool")]):
            return True
        case ast.BoolOp(ast.Or(), operands):
            return any(_deny_different_values(one, other) for one, other in combinations(operands, 2))
        case ast.Name():
            return _is_only_set_to_true(test, origins.frame)
    return False


def _said_not_to_be_none(test: ast.expr) -> ast.expr | None:
    match test:
        case ast.Compare(subject, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]):
            return subject
    return None


def _deny_different_values(one: ast.expr, other: ast.expr) -> bool:
    match one, other:
        case (
            ast.Compare(ast.Name(name), [ast.NotEq()], [ast.Constant(first)]),
            ast.Compare(ast.Name(other_name), [ast.NotEq()], [ast.Constant(second)]),
        ):
            return name == other_name and first != second
    return False


def _is_only_set_to_true(flag: ast.Name, frame: CallFrame) -> bool:
    if not frame.active or isinstance(frame.active[-1], ast.Lambda):
        return False
    function = frame.active[-1]
    values = _values_given_to(flag.id, function)
    # A flag that is set only in a branch may be unbound, and then the assertion fails.
    starts_set = any(
        isinstance(statement, ast.Assign) and statement.value in values and statement.lineno < flag.lineno
        for statement in function.body
    )
    return starts_set and all(isinstance(value, ast.Constant) and value.value is True for value in values)


def _values_given_to(name: str, function: Function) -> list[ast.expr | None]:
    """Returns one item for each place that binds the name: its value, or None unless that is a plain assignment."""
    plain = {
        target: node.value for node in ast.walk(function) if isinstance(node, ast.Assign) for target in node.targets
    }
    values: list[ast.expr | None] = []
    for node in ast.walk(function):
        match node:
            case ast.Name(found, ast.Store() | ast.Del()) if found == name:
                values.append(plain.get(node))
            case ast.arg(found) | ast.MatchAs(name=found) if found == name:
                values.append(None)
            case ast.Global(names) | ast.Nonlocal(names) if name in names:
                values.append(None)
    return values
