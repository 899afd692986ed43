"""Finds the steps and hooks that playwright-bdd would register."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from scoring.analysis.steps.custom_types import CustomType
from scoring.analysis.steps.definitions import STEP_TYPES, Definition, Definitions
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.analysis.steps.modules import Function
from scoring.runners.playwright.bdd.features import meet, tags_in_the_path
from scoring.runners.playwright.bdd.patterns import matcher_of, parameter_types_in
from scoring.runners.playwright.outline import Outline
from scoring.runners.playwright.translation.nodes import STEP_WORDS, Script, constant_under, decorators_of

BEFORE = ("BeforeAll", "BeforeWorker", "Before", "BeforeScenario")
AFTER = ("AfterAll", "AfterWorker", "After", "AfterScenario")
AFTER_EACH_STEP = "AfterStep"
HOOKS = (*BEFORE, "BeforeStep", *AFTER, AFTER_EACH_STEP)
MAY_HAVE_STEPS = re.compile(r"(?!\.|playwright-bdd(/|$)).*(step|bdd)", re.IGNORECASE)


class Hook(NamedTuple):
    kind: str
    script: Script
    function: Function
    scope: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ScriptDefinition(Definition):
    scope: tuple[str, ...] = ()
    """A scenario's tags must meet these expressions."""

    def __str__(self) -> str:
        return f"{self.module.called_name(self.decorator)}({self.pattern!r})"


@dataclass(frozen=True, eq=False)
class ScriptDefinitions(Definitions):
    hooks: tuple[Hook, ...] = ()
    world: str | None = None
    """This fixture is `this` in steps that are written in Cucumber's style."""

    def way_to_define(self, step_type: str) -> str:
        return f"{step_type.title()}(...)"

    def all_for(self, step: GherkinStep, tags: Collection[str]) -> list[ScriptDefinition]:
        """Any keyword serves any step. Definitions that are kept to the scenario's tags go before the others."""
        candidates = [one for one in self.candidates(step.text) if isinstance(one, ScriptDefinition)]
        matching = [one for one in candidates if one.accepts(step.text)]
        in_scope = [one for one in matching if meet(tags, one.scope)]
        return [one for one in in_scope if one.scope] or in_scope or matching


@lru_cache(maxsize=8)
def definitions_in(outline: Outline, *, has_others: bool) -> ScriptDefinitions:
    scripts = outline.scripts
    types = tuple(found for script in scripts for found in parameter_types_in(script))
    words = _words_for_steps(scripts)
    known: list[ScriptDefinition] = []
    is_open_ended = has_others
    for script in scripts:
        for call, function in _registrations(script, words):
            found = list(_definitions(script, call, function, types))
            known += filter(None, found)
            if not found or None in found:
                is_open_ended = True
        if _may_add_steps(script, words):
            is_open_ended = True
    hooks = tuple(hook for script in scripts for hook in _hooks(script))
    worlds = [world for script in scripts for world in _options("world_fixture", script)]
    return ScriptDefinitions(tuple(known), is_open_ended, hooks, next(iter(worlds), None))


def _words_for_steps(scripts: Sequence[Script]) -> set[str]:
    """A project may add its own, as by `const { When: And } = createBdd()` or `const And = When`."""
    words = set(STEP_WORDS)
    for statement in (statement for script in scripts for statement in script.tree.body):
        match statement:
            case ast.Assign([ast.Name(name)], ast.Attribute(attr=member)) if member in STEP_TYPES:
                words.add(name)
            case ast.Assign([ast.Name(name)], ast.Name(other)) if other in words:
                words.add(name)
    return words


def _registrations(script: Script, words: set[str]) -> Iterator[tuple[ast.Call, Function | None]]:
    for node in script.nodes:
        if isinstance(node, ast.Call) and script.dotted_name(node.func) in words and node.args:
            yield node, script.function_meant_by(node.args[-1])
        elif isinstance(node, Function):
            for call in decorators_of(node):
                if script.dotted_name(call.func) in words and call.args:
                    yield call, node


def _definitions(
    script: Script, call: ast.Call, function: Function | None, types: tuple[CustomType, ...]
) -> Iterator[ScriptDefinition | None]:
    """Yields None where only running the code would show the pattern or the function."""
    written = script.constant(call.args[0])
    scope = _scope_of(script, call.args[1:])
    for pattern in map(script.constant, written.elts if isinstance(written, ast.List) else [written]):
        if function and isinstance(pattern, ast.Constant) and (matcher := matcher_of(pattern, types)):
            yield ScriptDefinition("step", str(pattern.value), matcher, script, function, call, types, scope)
        else:
            yield None


def _hooks(script: Script) -> Iterator[Hook]:
    for call in script.calls:
        kind = script.dotted_name(call.func)
        if kind in HOOKS and call.args and (function := script.function_meant_by(call.args[-1])):
            own_tags = filter(None, map(script.string, call.args[:-1]))
            yield Hook(kind, script, function, (*own_tags, *_scope_of(script, call.args)))


def _scope_of(script: Script, arguments: Sequence[ast.expr]) -> tuple[str, ...]:
    own = [constant_under("tags", script.constant(argument)) for argument in arguments]
    return (*(str(tags) for tags in own if tags), *_options("tags", script), *tags_in_the_path(script.path))


def _options(name: str, script: Script) -> list[str]:
    """Returns what the script's calls of `createBdd` say under that name."""
    given = [call.args[-1] for call in script.calls if script.called_name(call) == "createBdd" and call.args]
    values = [constant_under(name, script.constant(options)) for options in given]
    return [str(value) for value in values if value]


def _may_add_steps(script: Script, words: set[str]) -> bool:
    """Steps may come from a package, or from a function that is called as the module loads."""
    if any(MAY_HAVE_STEPS.match(name) for name in script.imported):
        return True
    known = {*words, *HOOKS, "defineParameterType"}
    for statement in script.tree.body:
        match statement:
            case ast.Expr(ast.Call(ast.Name(name))) if name not in known:
                return True
    return False
