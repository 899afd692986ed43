"""Finds the tests of one module as pytest would."""

import ast
from collections.abc import Iterator

from e2eval.runners.pytest.configuration import Configuration
from scoring.runners.pytest.code import ModuleCode, TestFunction


def tests_in(code: ModuleCode, configuration: Configuration, classes: tuple[str, ...] = ()) -> Iterator[TestFunction]:
    """With classes, it yields only the tests within the class at that path."""
    names = code.names_in(classes)
    is_unittest = _is_unittest(classes, code)
    if is_unittest:
        names.sort()
    for name in names:
        path = (*classes, name)
        if code.lineage(path):
            if _is_collected(path, code, configuration):
                yield from tests_in(code, configuration, path)
        elif _names_a_test(name, configuration, is_unittest=is_unittest):
            test = code.test_named(path)
            if test and not test.is_a_fixture:
                yield test


def _names_a_test(name: str, configuration: Configuration, *, is_unittest: bool) -> bool:
    if is_unittest:
        return name.startswith("test")
    return configuration.collects("python_functions", name)


def _is_collected(path: tuple[str, ...], code: ModuleCode, configuration: Configuration) -> bool:
    for _, known in code.lineage(path):
        for statement in known.body:
            if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "__test__":
                return ast.unparse(statement.value) != "False"
    if _is_unittest(path, code):
        return True
    return configuration.collects("python_classes", path[-1]) and "__init__" not in code.methods(path)


def _is_unittest(path: tuple[str, ...], code: ModuleCode) -> bool:
    """The bases that libraries give are known by their names, as Django's `LiveServerTestCase` is."""
    bases = [module.dotted_name(base) for module, node in code.lineage(path) for base in node.bases]
    return any(base.endswith(("TestCase", ".BaseCase")) for base in bases)
