"""Finds the tests of one module as pytest would, and tells which of them open a browser."""

import ast
import re
from collections.abc import Iterable, Iterator

from e2eval.runners.pytest.configuration import Configuration
from scoring.analysis.flow.symbols import symbols_of
from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.runners.pytest.code import ModuleCode, TestFunction, requested_by
from scoring.runners.pytest.interpreter import PLUGINS_BROWSERS, SET_UP

BROWSER_LIBRARIES = ("selenium.", "seleniumbase.", "splinter.", "helium.", "selene.")
BROWSER_METHODS = re.compile(r"launch_persistent_context|new_page|goto|find_elements?|get_by_role|chromium|webkit")


def tests_in(code: ModuleCode, configuration: Configuration) -> Iterator[TestFunction]:
    yield from _tests_within(code.module.tree, (), code, configuration)


def _tests_within(
    scope: ast.Module | ast.ClassDef, classes: tuple[str, ...], code: ModuleCode, configuration: Configuration
) -> Iterator[TestFunction]:
    """A name that is defined twice counts once."""
    nested = {inner for node in walk_scope(scope) if isinstance(node, ast.ClassDef) for inner in walk_scope(node)}
    members = {
        node.name: node
        for node in walk_scope(scope)
        if isinstance(node, Function | ast.ClassDef) and node not in nested
    }
    names = list(members)
    is_unittest = bool(classes) and _is_unittest(classes[-1], code)
    if classes:
        names = list(dict.fromkeys([*code.methods(classes[-1]), *names]))
    for name in sorted(names) if is_unittest else names:
        member = members.get(name)
        if isinstance(member, ast.ClassDef):
            if _is_collected(member, code, configuration):
                yield from _tests_within(member, (*classes, name), code, configuration)
        elif name.startswith("test") if is_unittest else configuration.collects("python_functions", name):
            test = code.test_named([*classes, name])
            if test and not any(fixture.function is test.function for fixture in test.fixtures.get(name, ())):
                yield test


def _is_collected(node: ast.ClassDef, code: ModuleCode, configuration: Configuration) -> bool:
    for _, known in code.lineage(node.name):
        for statement in known.body:
            if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "__test__":
                return ast.unparse(statement.value) != "False"
    if _is_unittest(node.name, code):
        return True
    return configuration.collects("python_classes", node.name) and "__init__" not in code.methods(node.name)


def _is_unittest(name: str, code: ModuleCode) -> bool:
    """The bases that libraries give are known by their names, as Django's `LiveServerTestCase` is."""
    bases = [module.dotted_name(base) for module, node in code.lineage(name) for base in node.bases]
    return any(base.endswith(("TestCase", ".BaseCase")) for base in bases)


def opens_a_browser(test: TestFunction, steps: Iterable[tuple[Module, Function]] = ()) -> bool:
    """Says whether the test, its fixtures or any helper that they name asks for a browser, or drives one."""
    steps = list(steps)
    names = test.all_requested(name for _, function in steps for name in requested_by(function))
    for name in filter(PLUGINS_BROWSERS.fullmatch, names):
        fixtures = test.fixtures.get(name)
        if not fixtures or name in requested_by(fixtures[0].function):  # it is a plugin's, or builds on that
            return True
    reached: list[tuple[Module, ast.AST]] = [*steps]
    reached += [(fixture.module, fixture.function) for name in names for fixture in test.fixtures.get(name, ())]
    if test.function:
        reached.append((test.module, test.function))
    for name in test.classes:
        reached += [found for method, found in test.code.methods(name).items() if method in SET_UP]
        reached += [
            (module, base)
            for module, node in test.code.lineage(name)
            for base in node.bases
            if _is_foreign(base, module)
        ]
    for module, scope in reached:
        for node in ast.walk(scope):
            if _is_of_a_browser(node, module):
                return True
            reached += [found for found in _named_by(node, module, test) if found not in reached]
    return False


def _is_foreign(base: ast.expr, module: Module) -> bool:
    return module.dotted_name(base).startswith(BROWSER_LIBRARIES)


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
            is_a_fixture = name in test.fixtures
            functions = [found for found in symbols.functions.get(name, ()) if found[1] not in symbols.class_of]
            if is_a_fixture or name in test.classes:
                return []
            return [*functions, *test.code.lineage(name)]
    return []
