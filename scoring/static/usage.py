"""The code that a scenario really uses: its steps, their helpers, nested steps and the hooks."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scoring.reviews import Evidence
from scoring.static.binding import bind
from scoring.static.definitions import Definition
from scoring.static.gherkin import GherkinStep, read_steps
from scoring.static.modules import Function, Module, children

ANY_EXCEPTION = frozenset({"Exception", "BaseException"})
BRANCHING = (ast.If, ast.While, ast.For, ast.Try, ast.Match)


@dataclass(frozen=True)
class Place:
    """How execution came to a node."""

    module: Module
    function: Function
    step_type: str
    """Of the scenario's step that led here. An after-hook counts as `then`."""
    is_step: bool
    """The function's arguments come from the Gherkin."""
    swallowed: frozenset[str] = frozenset()
    """The exceptions that an enclosing handler would catch and drop."""
    conditional: bool = False


class Use(NamedTuple):
    node: ast.stmt | ast.expr
    place: Place

    @property
    def evidence(self) -> Evidence:
        return self.place.module.evidence(self.node)


class Usage:
    def __init__(self, modules: Sequence[Module], definitions: Sequence[Definition]) -> None:
        self._definitions = definitions
        self._functions: dict[str, list[tuple[Module, Function]]] = defaultdict(list)
        for module in modules:
            for node in module.nodes:
                if isinstance(node, Function):
                    self._functions[node.name].append((module, node))
        self._entered: set[Place] = set()
        self._uses: list[Use] = []

    def of(self, steps: Sequence[GherkinStep]) -> list[Use]:
        """Every statement and expression that running the steps may come to."""
        for step in steps:
            if definition := bind(step, self._definitions):
                self._enter(Place(definition.module, definition.function, step.type, is_step=True))
        for name, functions in self._functions.items():
            for module, function in functions:
                if module.path.endswith("environment.py") and name.startswith(("before_", "after_")):
                    step_type = "then" if name.startswith("after_") else "given"
                    self._enter(Place(module, function, step_type, is_step=False))
        return self._uses

    def _enter(self, place: Place) -> None:
        if place not in self._entered:
            self._entered.add(place)
            for statement in place.function.body:
                self._walk(statement, place)

    def _walk(self, node: ast.AST, place: Place) -> None:
        if isinstance(node, (ast.expr, ast.stmt)):
            self._uses.append(Use(node, place))
        if isinstance(node, ast.Call):
            self._follow(node, place)
        elif isinstance(node, BRANCHING):
            place = replace(place, conditional=True)
        guarded = node.body if isinstance(node, (ast.Try, ast.With)) else []
        inside = replace(place, swallowed=place.swallowed | _dropped(node, place)) if guarded else place
        for child in children(node):
            self._walk(child, inside if child in guarded else place)

    def _follow(self, call: ast.Call, place: Place) -> None:
        name = place.module.called_name(call)
        for module, function in self._functions.get(name, ()):
            self._enter(replace(place, module=module, function=function, is_step=False))
        if name == "execute_steps" and call.args:
            for step in read_steps(_template(call.args[0]), place.module.path):
                if nested := bind(step, self._definitions):
                    self._enter(replace(place, module=nested.module, function=nested.function, is_step=False))


def _template(node: ast.AST) -> str:
    """A string's fixed text, with a digit for each computed part, which most placeholders accept."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_template, parts))
        case ast.Call(func=ast.Attribute(value=text_node, attr="format")) | ast.BinOp(text_node, ast.Mod()):
            return _template(text_node)
    return "1"


def _dropped(node: ast.AST, place: Place) -> frozenset[str]:
    """The exceptions that a `try` or `with suppress` lets nobody hear of."""
    caught: list[ast.expr] = []
    if isinstance(node, ast.With):
        for call in (item.context_expr for item in node.items):
            if isinstance(call, ast.Call) and place.module.called_name(call) == "suppress":
                caught += call.args
    for handler in node.handlers if isinstance(node, ast.Try) else ():
        if not any(_passes_on(inner, place.module) for inner in ast.walk(handler)):
            kinds = handler.type or ast.Name("BaseException")
            caught += kinds.elts if isinstance(kinds, ast.Tuple) else [kinds]
    return frozenset(place.module.dotted_name(kind).rpartition(".")[2] for kind in caught)


def _passes_on(node: ast.AST, module: Module) -> bool:
    """Whether a handler with this node in it fails, or leaves word of the failure for a later check."""
    match node:
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
        case ast.Call():
            return module.called_name(node) in ("fail", "append")
        case ast.Return(value=value):
            return value is not None
    return isinstance(node, ast.Raise | ast.Assert | ast.Assign)
