"""The checks in a scenario's code, and those of them that can never fail."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from scoring.static.usage import ANY_EXCEPTION, Use

ASSERTING_CALL = re.compile(r"assert([A-Z_].*)?|should(_.*)?|expect|fail")
QUESTION_CALL = re.compile(r"(is|has)_.+")
WAIT_CALLS = ("until", "until_not")
CHANGING_METHODS = ("add", "append", "extend", "insert", "pop", "remove", "discard", "update")
PURE_FUNCTIONS = ("len", "str", "int", "float", "bool", "abs", "round")


class Flaw(Enum):
    CONSTANT = auto()
    """It looks only at literals and at what the test itself set."""
    SWALLOWED = auto()
    DROPPED = auto()
    """It asks a question and ignores the answer."""


@dataclass(frozen=True)
class Check:
    use: Use
    flaw: Flaw | None
    is_assertion: bool = False


def find_checks(uses: Sequence[Use]) -> Iterator[Check]:
    constants = _Constants(uses)
    for use in (use for use in uses if isinstance(use.node, (ast.Call, ast.stmt))):
        place = use.place
        match use.node:
            case ast.Assert(test=test):
                constant = constants.cannot_fail(test, use)
                yield Check(use, Flaw.CONSTANT if constant else _flaw(use, "AssertionError"), is_assertion=True)
            case ast.Call() as call if ASSERTING_CALL.fullmatch(place.module.called_name(call)):
                yield Check(use, _flaw(use, "AssertionError"), is_assertion=True)
            case ast.Raise(exc=ast.Call(func=kind) | (ast.Name() as kind)) if (
                place.conditional and place.step_type == "then"
            ):
                yield Check(use, _flaw(use, ast.unparse(kind)))
            case ast.Call() as call if place.module.called_name(call) in WAIT_CALLS and place.step_type == "then":
                # A wait whose timeout is caught is the usual way to ask whether something is absent.
                if not _flaw(use, "TimeoutException", "WebDriverException"):
                    yield Check(use, None)
            case ast.Expr(value=ast.Compare()):
                yield Check(use, Flaw.DROPPED)
            case ast.Expr(value=ast.Call() as call) if QUESTION_CALL.fullmatch(place.module.called_name(call)):
                yield Check(use, Flaw.DROPPED)


def _flaw(use: Use, *raised: str) -> Flaw | None:
    return Flaw.SWALLOWED if use.place.swallowed & {*raised, *ANY_EXCEPTION} else None


class _Constants:
    """Tells values that owe nothing to the application from those that may."""

    def __init__(self, uses: Sequence[Use]) -> None:
        self._values: dict[object, list[tuple[ast.expr, Use]]] = defaultdict(list)
        self._stores: dict[object, set[ast.AST]] = defaultdict(set)
        for use in uses:
            node = use.node
            if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
                self._stores[_variable(node, use)].add(node)
            elif changed := _changed_in_place(node):
                self._stores[_variable(changed, use)].add(node)
            elif isinstance(node, ast.Assign) and not use.place.conditional:
                self._values[_variable(node.targets[0], use)].append((node.value, use))

    def cannot_fail(self, test: ast.expr, use: Use) -> bool:
        match test:
            case ast.Constant(value=value):
                return bool(value)  # `assert False` is a way to raise
            case ast.Tuple(elts=[_, *_]) | ast.JoinedStr():
                return True
            case ast.Attribute(attr="is_displayed" | "is_enabled" | "is_selected"):  # a method, never called
                return True
            case ast.BoolOp(ast.Or(), values) if any(isinstance(v, ast.Constant) and v.value for v in values):
                return True
            case ast.Compare(ast.Call(func=ast.Name("len")), [ast.GtE()], [ast.Constant(0)]):
                return True
            case ast.Compare(ast.Name(left), [ast.Eq() | ast.Is()], [ast.Name(right)]) if left == right:
                return True
        return self._is_constant(test, use, frozenset())

    def _is_constant(self, node: ast.AST, use: Use, seen: frozenset[object]) -> bool:
        match node:
            case ast.Name() | ast.Attribute():
                return self._holds_constant(node, use, seen)
            case ast.Call(func=ast.Name(name), args=arguments) if name in PURE_FUNCTIONS:
                return all(self._is_constant(argument, use, seen) for argument in arguments)
            case ast.Call() | ast.List(elts=[]) | ast.Dict(keys=[]):  # a helper may fill an empty one
                return False
        return all(self._is_constant(child, use, seen) for child in ast.iter_child_nodes(node))

    def _holds_constant(self, node: ast.expr, use: Use, seen: frozenset[object]) -> bool:
        variable = _variable(node, use)
        values, stores = self._values[variable], self._stores[variable]
        if not stores:
            from_gherkin = [argument.arg for argument in use.place.function.args.args[1:]]
            return use.place.is_step and isinstance(node, ast.Name) and node.id in from_gherkin
        if variable in seen or len({value for value, _ in values}) < len(stores):
            return False
        return all(self._is_constant(value, origin, seen | {variable}) for value, origin in values)


def _changed_in_place(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        return node.value
    if isinstance(node, ast.Attribute) and node.attr in CHANGING_METHODS:
        return node.value
    return None


def _variable(node: ast.expr, use: Use) -> object:
    """Locals belong to their function; attributes such as `context.total` are shared by all steps."""
    if isinstance(node, ast.Name):
        return use.place.function, node.id
    name = use.place.module.dotted_name(node)
    return name if name[:1].isidentifier() else node
