"""Recognises shapes of code under which a check cannot fail, or cannot pass."""

import ast
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from scoring.analysis.steps.modules import Function, Module, walk_scope

ANY_EXCEPTION = frozenset({"Exception", "BaseException"})
QUESTION = re.compile(r"(is|has)_.+|all|any|startswith|endswith|isinstance|isclose|fullmatch|match|search")
LAZY_BUILTINS = ("filter", "map", "zip")


class ExceptHandler(NamedTuple):
    kinds: frozenset[str]
    passes_on: bool = False
    """It fails in its turn."""


Handlers = tuple[ExceptHandler, ...]


def handlers_of(node: ast.Try | ast.TryStar | ast.With | ast.AsyncWith, module: Module) -> Handlers:
    """Returns the handlers of a `try`, or what stands for them in a `with suppress`."""
    if isinstance(node, ast.With | ast.AsyncWith):
        calls = [item.context_expr for item in node.items if isinstance(item.context_expr, ast.Call)]
        return tuple(
            ExceptHandler(_names(call.args, module)) for call in calls if module.called_name(call) == "suppress"
        )
    if _returns_finally(node):
        return (ExceptHandler(ANY_EXCEPTION),)
    found = []
    for handler in node.handlers:
        kinds = handler.type or ast.Name("BaseException")
        names = _names(kinds.elts if isinstance(kinds, ast.Tuple) else [kinds], module)
        may_fail = any(_fails(inner, module) for inner in ast.walk(handler))
        found.append(ExceptHandler(names, passes_on=may_fail and not settles_for_less(handler, module)))
    return tuple(found)


def settles_for_less(handler: ast.ExceptHandler, module: Module) -> bool:
    """Returns whether it answers a failed assertion by asserting only that something is displayed."""
    if handler.type is None or module.dotted_name(handler.type) != "AssertionError":
        return False
    match handler.body:
        case [ast.Assert(test=ast.Call(ast.Attribute(attr="is_displayed"), []))]:
            return True
    return False


def ends_in_failure(statements: Sequence[ast.stmt], module: Module) -> bool:
    match statements:
        case [*_, ast.Raise()]:
            return True
        case [*_, ast.Assert(test=test)]:
            return always_false(test)
        case [*_, ast.Expr(ast.Call() as call)]:
            return always_fails(call, module)
    return False


def repeats_its_condition(node: ast.If) -> bool:
    """Returns whether the `if` starts by asserting what it has just found to hold."""
    first = node.body[0]
    if not isinstance(first, ast.Assert) or ast.dump(first.test) != ast.dump(node.test):
        return False
    return not any(isinstance(part, ast.Call) for part in ast.walk(node.test))  # a second call may differ


def handlers_of_exit(method: Function) -> Handlers:
    """An `__exit__` that returns True catches like a handler. One that only may do so is taken not to."""
    returns_true = [
        node
        for node in walk_scope(method)
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Constant) and node.value.value is True
    ]
    if any(node in method.body for node in returns_true):
        return (ExceptHandler(ANY_EXCEPTION),)
    if returns_true and "AssertionError" in ast.unparse(method):
        return (ExceptHandler(frozenset({"AssertionError"})),)
    return ()


def dropped_exceptions(node: ast.Try | ast.With, module: Module) -> frozenset[str]:
    """Returns what a `try` or a `with suppress` catches, and does not raise again. A `finally` is no handler."""
    if isinstance(node, ast.Try) and _returns_finally(node):
        return frozenset()
    return frozenset(kind for handler in handlers_of(node, module) if not handler.passes_on for kind in handler.kinds)


def is_caught(raises: Collection[str], catching: Iterable[Handlers]) -> bool:
    """Of each `try`, the first handler that fits decides."""
    for handlers in catching:
        fitting = [handler for handler in handlers if handler.kinds & {*raises, *ANY_EXCEPTION}]
        if fitting and not fitting[0].passes_on:
            return True
    return False


def _returns_finally(node: ast.Try | ast.TryStar) -> bool:
    """A `return` in a `finally` drops any exception."""
    return any(isinstance(statement, ast.Return) for statement in node.finalbody)


def _names(kinds: Iterable[ast.expr], module: Module) -> frozenset[str]:
    return frozenset(module.dotted_name(kind).rpartition(".")[2] for kind in kinds)


def _fails(node: ast.AST, module: Module) -> bool:
    match node:
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
        case ast.Call():
            return always_fails(node, module)
    return isinstance(node, ast.Raise | ast.Assert)


def is_a_question(node: ast.expr, module: Module) -> bool:
    """Returns whether the expression does nothing but say yes or no."""
    match node:
        case ast.Compare():
            return True
        case ast.UnaryOp(ast.Not(), operand) | ast.Await(operand):
            return is_a_question(operand, module)
        case ast.BoolOp(values=values):
            return all(is_a_question(value, module) for value in values)
        case ast.Call():
            name = module.called_name(node)
            if name in ("match", "search", "all", "any"):  # a page object may have such methods too
                return module.dotted_name(node.func) in ("re.match", "re.search", "all", "any")
            return bool(QUESTION.fullmatch(name))
    return False


def always_true(test: ast.expr, module: Module, *, is_an_element: bool) -> bool:
    """Returns whether the test's shape alone makes it true, whatever it reads."""
    match test:
        case ast.Constant(value=value):
            return bool(value)
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return any(not isinstance(item, ast.Starred) for item in items)
        case ast.JoinedStr(values=parts):
            return any(isinstance(part, ast.Constant) for part in parts)
        case ast.GeneratorExp() | ast.Lambda():
            return True
        case ast.Attribute(attr="is_displayed" | "is_enabled" | "is_selected"):  # a method, never called
            return is_an_element
        case ast.Call(func=ast.Attribute() | ast.Name() as function):  # a condition, never given to a wait
            name = module.dotted_name(function)
            return ".expected_conditions." in name or name in LAZY_BUILTINS
        case ast.BoolOp(ast.Or(), values):
            return any(always_true(value, module, is_an_element=is_an_element) for value in values)
        case ast.Compare(ast.Call(func=ast.Name("len")), [ast.GtE()], [ast.Constant(0)]):
            return True
        case ast.Compare(ast.Name(left), [ast.Eq() | ast.Is()], [ast.Name(right)]):
            return left == right
    return False


def always_false(test: ast.expr) -> bool:
    match test:
        case ast.Constant(value=value):
            return not value
        case ast.UnaryOp(ast.Not(), ast.Constant(value=value)):
            return bool(value)
        case ast.Compare(ast.Constant(left), [ast.Eq() | ast.NotEq() as sign], [ast.Constant(right)]):
            if isinstance(sign, ast.Eq):
                return left != right
            return left == right
    return False


def always_fails(call: ast.Call, module: Module) -> bool:
    """Returns whether the call fails whenever it is made, as `assertEqual(0, 1)` does."""
    name = module.called_name(call)
    match name, call.args:
        case "assertTrue", [ast.Constant(value), *_]:
            return not value
        case "assertFalse", [ast.Constant(value), *_]:
            return bool(value)
        case "assertEqual", [ast.Constant(left), ast.Constant(right), *_]:
            return left != right
        case "assertNotEqual", [ast.Constant(left), ast.Constant(right), *_]:
            return left == right
    return name == "fail" or module.dotted_name(call.func) == "sys.exit"
