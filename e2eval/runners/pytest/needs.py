"""Tells from a test's code whether it opens a browser, and whether it gets a server from a library."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from scoring.analysis.flow.symbols import symbols_of
from scoring.analysis.steps.modules import Function, Module
from scoring.runners.pytest.code import TestFunction, requested_by
from scoring.runners.pytest.interpreter import PLUGINS_BROWSERS, SET_UP

BROWSER_LIBRARIES = ("selenium.", "seleniumbase.", "splinter.", "helium.", "selene.")
BROWSER_METHODS = re.compile(r"launch_persistent_context|new_page|goto|find_elements?|get_by_role|chromium|webkit")
SERVER_FIXTURES = ("live_server", "live_server_url")

Steps = Sequence[tuple[Module, Function]]
"""These are the definitions that a scenario of pytest-bdd may use."""


@dataclass
class Used:
    """Holds what a function or a class names."""

    drives_a_browser: bool = False
    names: set[str] = field(default_factory=set)
    own_attributes: set[str] = field(default_factory=set)


def asks_for_a_server(test: TestFunction, steps: Steps = ()) -> bool:
    return any("LiveServer" in base for base in test.bases) or not set(SERVER_FIXTURES).isdisjoint(
        _fixtures(test, steps)
    )


def gets_a_plugins_browser(test: TestFunction, steps: Steps = ()) -> bool:
    """The project's own fixture of such a name counts only if it builds on the plugin's."""
    for name in filter(PLUGINS_BROWSERS.fullmatch, _fixtures(test, steps)):
        own = test.fixtures.get(name)
        if not own or name in requested_by(own[0].function):
            return True
    return False


def opens_a_browser(test: TestFunction, steps: Steps = ()) -> bool:
    """Says whether the test, its fixtures or any helper that they name asks for a browser, or drives one."""
    if gets_a_plugins_browser(test, steps) or any(base.startswith(BROWSER_LIBRARIES) for base in test.bases):
        return True
    waiting = _first_code(test, steps)
    seen = set(waiting)
    while waiting:
        module, scope = waiting.pop()
        used = _used_in(scope, module)
        if used.drives_a_browser:
            return True
        further = set(_code_behind(used, test)) - seen
        seen |= further
        waiting += further
    return False


def _fixtures(test: TestFunction, steps: Steps) -> list[str]:
    return test.all_requested(name for _, function in steps for name in requested_by(function))


def _first_code(test: TestFunction, steps: Steps) -> list[tuple[Module, ast.AST]]:
    """Returns the functions that pytest itself calls for the test."""
    found: list[tuple[Module, ast.AST]] = list(steps)
    for name in _fixtures(test, steps):
        found += [(fixture.module, fixture.function) for fixture in test.fixtures.get(name, ())]
    found += [method for name, method in test.code.methods(test.classes).items() if name in SET_UP]
    if test.function:
        found.append((test.module, test.function))
    return found


@lru_cache(maxsize=4096)
def _used_in(scope: ast.AST, module: Module) -> Used:
    """Many tests share their fixtures and helpers, and so share this work."""
    used = Used()
    for node in ast.walk(scope):
        match node:
            case ast.Attribute(attr=name) if BROWSER_METHODS.fullmatch(name):
                used.drives_a_browser = True
            case ast.Attribute(ast.Name("self" | "cls"), name):
                used.own_attributes.add(name)
            case ast.Name() | ast.Attribute(ast.Name()):
                dotted = module.dotted_name(node)
                used.names.add(dotted.rpartition(".")[2])
                if f"{dotted}.".startswith(BROWSER_LIBRARIES):
                    used.drives_a_browser = True
    return used


def _code_behind(used: Used, test: TestFunction) -> Iterator[tuple[Module, ast.AST]]:
    """Yields the project's functions and classes that those names may stand for."""
    symbols = symbols_of(test.code.modules)
    if test.classes:
        for name in used.own_attributes:
            yield from symbols.methods(test.classes[-1], name)
    for name in used.names - test.fixtures.keys() - set(test.classes):
        yield from (found for found in symbols.functions.get(name, ()) if found[1] not in symbols.class_of)
        if name in symbols.classes:
            yield from (symbols.classes[known] for known in symbols.lineage(name))
