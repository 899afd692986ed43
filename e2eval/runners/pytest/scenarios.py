"""Finds the scenarios that a module binds with pytest-bdd, and the names that it gives their tests."""

import ast
import re
from collections.abc import Iterator
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

from e2eval.files.text import read_test_text
from e2eval.runners.gherkin import ids_of
from e2eval.runners.pytest.configuration import Configuration
from e2eval.runners.pytest.parameters import distinct
from scoring.analysis.steps.gherkin import NoScenarioError, scenarios_in
from scoring.analysis.steps.modules import Module
from scoring.runners.pytest.code import ModuleCode, TestFunction, argument_of


class NoFeatureError(Exception):
    """The message has the line and the cure."""


class BoundScenario(NamedTuple):
    function: str
    parameters: str | None
    feature: Path
    text: str
    """This is the whole feature file."""
    scenario: Any
    """It is parsed by Behave. None stands for a file that does not parse."""
    test_id: str


def scenario_call_of(test: TestFunction) -> ast.Call | None:
    """Returns the function's `@scenario(...)`."""
    decorators = test.function.decorator_list if test.function else []
    calls = (node for node in decorators if isinstance(node, ast.Call))
    return next((call for call in calls if _is_call_of("scenario", call, test.module)), None)


def bound_scenarios(
    file: Path, code: ModuleCode, tests: list[TestFunction], configuration: Configuration
) -> Iterator[BoundScenario]:
    """`scenarios(...)` binds all that no `@scenario` has bound. Raises NoFeatureError."""
    module = code.module
    bound = set()
    names = {test.function.name for test in tests if test.function}

    def scenarios_at(paths: list[ast.expr | None], call: ast.Call) -> list[tuple[str | None, list[BoundScenario]]]:
        features = _features(paths, call, file, code, configuration)
        return [found for feature in features for found in _scenarios_of(feature)]

    for test in tests:
        call = scenario_call_of(test)
        if call and test.function:
            title = argument_of(call, 1, "scenario_name")
            for name, rows in scenarios_at([argument_of(call, 0, "feature_name")], call):
                if name is None or name == (title and module.string(title)):
                    bound.add((rows[0].feature, name))
                    yield from (row._replace(function=test.function.name) for row in rows)
    for call in filter(partial(_is_call_of, "scenarios", module=module), module.calls):
        for name, rows in scenarios_at(list(call.args), call):
            if (rows[0].feature, name) not in bound:
                function = _free_name(name or rows[0].feature.stem, names)
                names.add(function)
                yield from (row._replace(function=function) for row in rows)


def _is_call_of(name: str, node: ast.Call, module: Module) -> bool:
    dotted = module.dotted_name(node.func)
    return dotted == f"pytest_bdd.{name}" or (dotted == name and "pytest_bdd.*" in module.imports)


def _features(
    arguments: list[ast.expr | None], call: ast.Call, file: Path, code: ModuleCode, configuration: Configuration
) -> Iterator[Path]:
    base = file.parent
    if named := configuration.words("bdd_features_base_dir"):
        base = configuration.folder / named[0]
    if own := argument_of(call, None, "features_base_dir"):
        base = _path_of(own, file, code, configuration.folder)
    for argument in filter(None, arguments):
        path = _path_of(argument, file, code, base)
        if path.is_dir():
            yield from sorted(path.rglob("*.feature"))
        elif path.is_file():
            yield path
        else:
            raise NoFeatureError(f"line {call.lineno} names no feature that can be found. Write its path as a string")


def _path_of(written: ast.expr, file: Path, code: ModuleCode, base: Path) -> Path:
    """A path that is put together in code is taken for its strings, from the nearest folder where it exists."""
    text = code.module.string(written)
    if text is not None:
        return (base / text).resolve()
    parts = list(_strings_in(written, code.module, code))
    candidates = [folder.joinpath(*parts).resolve() for folder in (base, *file.parents)]
    return next((path for path in candidates if parts and path.exists()), base / ast.unparse(written))


def _strings_in(written: ast.expr, home: Module, code: ModuleCode) -> Iterator[str]:
    node, module = code.constant(written, home)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value.lstrip("/")
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield from _strings_in(child, module, code)


def _scenarios_of(feature: Path) -> Iterator[tuple[str | None, list[BoundScenario]]]:
    """Yields each scenario's name with its tests, of which an Outline has one for each row."""
    text = read_test_text(feature)
    try:
        scenarios = scenarios_in(text, None)
    except NoScenarioError:
        yield None, [BoundScenario("", None, feature, text, None, "unreadable")]
        return
    with_ids = zip(scenarios, ids_of(scenarios), strict=True)
    for written, group in groupby(with_ids, key=lambda entry: entry[0].parent if entry[0]._row else entry[0]):
        rows = [BoundScenario("", None, feature, text, scenario, test_id) for scenario, test_id in group]
        if rows[0].scenario._row:
            ids = distinct(["-".join(row.scenario._row.cells) for row in rows])
            rows = [row._replace(parameters=row_id) for row, row_id in zip(rows, ids, strict=True)]
        yield written.name, rows


def _free_name(title: str, taken: set[str]) -> str:
    name = "test_" + re.sub(r"^\d+_*", "", re.sub(r"\W", "", title.replace(" ", "_"))).lower()
    return next(found for found in (f"{name}_{number}" if number else name for number in count()) if found not in taken)
