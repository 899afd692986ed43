"""Tells from a test's code whether it opens a browser, and whether it gets a server from a library."""

import ast
import re
from collections.abc import Sequence

from scoring.analysis.flow.symbols import symbols_of
from scoring.analysis.steps.modules import Function, Module
from scoring.runners.pytest.code import TestFunction, requested_by
from scoring.runners.pytest.interpreter import PLUGINS_BROWSERS, SET_UP

BROWSER_LIBRARIES = ("selenium.", "seleniumbase.", "splinter.", "helium.", "selene.")
BROWSER_METHODS = re.compile(r"launch_persistent_context|new_page|goto|find_elements?|get_by_role|chromium|webkit")
SERVER_FIXTURES = ("live_server", "live_server_url")

Steps = Sequence[tuple[Module, Function]]
"""These are the definitions that a scenario of pytest-bdd may use."""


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
        for node in ast.walk(scope):
            if _is_of_a_browser(node, module):
                return True
            further = set(_named_by(node, module, test)) - seen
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


def _is_of_a_browser(node: ast.AST, module: Module) -> bool:
    if isinstance(node, ast.Attribute):
        return bool(BROWSER_METHODS.fullmatch(node.attr))
    return isinstance(node, ast.Name) and f"{module.dotted_name(node)}.".startswith(BROWSER_LIBRARIES)


def _named_by(node: ast.AST, module: Module, test: TestFunction) -> list[tuple[Module, ast.AST]]:
    """Returns the project's functions and classes that the node may stand for."""
    symbols = symbols_of(test.code.modules)
    match node:
        case ast.Attribute(ast.Name("self" | "cls"), name) if test.classes:
            return list(symbols.methods(test.classes[-1], name))
        case ast.Name() | ast.Attribute(ast.Name()):
            name = module.dotted_name(node).rpartition(".")[2]
            if name in test.fixtures or name in test.classes:
                return []
            functions = [found for found in symbols.functions.get(name, ()) if found[1] not in symbols.class_of]
            return [
                *functions,
                *(symbols.classes[known] for known in symbols.lineage(name) if known in symbols.classes),
            ]
    return []
