"""Analyses a scenario of pytest-bdd: finds the definitions of its steps, and follows them with their fixtures."""

import ast
import re
import sys
from functools import lru_cache

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.binding import bind
from scoring.analysis.steps.definitions import STEP_TYPES, Definition, Definitions
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.matching import matcher_for
from scoring.analysis.steps.modules import Function, Module
from scoring.model.inventory import Test
from scoring.runners.pytest.code import ModuleCode, TestFunction, argument_of, code_of, plugins_of
from scoring.runners.pytest.interpreter import PytestInterpreter
from scoring.runners.pytest.nodes import Node


def analyse(test: Test, scenario: Scenario | None) -> Analysis | None:
    """Raises UnloadableError if the step code does not parse."""
    code = code_of(test.project.files)
    if scenario is None:
        return None
    definitions = definitions_in(code)
    bindings = {step: bind(step, definitions) for step in scenario.steps}
    function = code.test_named(Node.parse(test.node).names) or TestFunction(code, (), code.module, None)
    interpreter = ScenarioInterpreter(function, definitions, scenario.language)
    flow = interpreter.follow(bindings)
    return Analysis(scenario, code.modules, definitions, bindings, flow, interpreter.collected)


class ScenarioInterpreter(PytestInterpreter):
    def tear_down(self) -> None:
        """The function under `@scenario` runs after the steps, and may check more."""
        if self.test.function:
            self.call_the_test(self.test.function)
        super().tear_down()


@lru_cache(maxsize=16)
def definitions_in(code: ModuleCode) -> Definitions:
    """The nearest definition comes first, as it overrides the others."""
    known = []
    for module, function in reversed(code.in_force):
        for decorator in function.decorator_list:
            if isinstance(decorator, ast.Call) and _step_type_of(decorator, module):
                known.append(_definition(decorator, module, function))
    registrations = sum(bool(_step_type_of(call, module)) for module in code.modules for call in module.calls)
    found = tuple(filter(None, known))
    return Definitions(found, open_ended=len(found) < registrations or _may_load_others(code))


def _step_type_of(call: ast.Call, module: Module) -> str | None:
    package, _, name = module.dotted_name(call.func).partition(".")
    if "pytest_bdd.*" in module.imports and not name:
        package, name = "pytest_bdd", package
    name = name.rpartition(".")[2]
    return name if package == "pytest_bdd" and name in STEP_TYPES else None


def _definition(decorator: ast.Call, module: Module, function: Function) -> Definition | None:
    """Returns None where only running the code would show the pattern."""
    written = argument_of(decorator, 0, "name")
    parser = "string"
    if isinstance(written, ast.Call) and len(written.args) == 1 and not written.keywords:
        parser = module.called_name(written)
        written = written.args[0]
    pattern = written and module.string(written)
    if not pattern or parser not in ("string", "parse", "cfparse", "re"):
        return None
    if parser == "string":
        matcher = matcher_for("re", re.escape(pattern), ())
    elif parser == "re":
        matcher = matcher_for("re", pattern.removeprefix("^").removesuffix("$"), ())
    else:
        matcher = matcher_for(parser, pattern, (), ignore_case=True)
    step_type = _step_type_of(decorator, module) or ""
    return matcher and Definition(step_type, pattern, matcher, module, function, decorator)


def _may_load_others(code: ModuleCode) -> bool:
    """Steps may come from a library, or from a plugin that is not in sight."""
    in_sight = {module.name for module in code.modules} | {"pytest_bdd", *sys.stdlib_module_names}
    for module in code.modules:
        loaded = [*plugins_of(module), *(name.removesuffix(".*") for name in module.imports if name.endswith("*"))]
        if any(name.rpartition(".")[2] not in in_sight for name in loaded):
            return True
    return False
