"""Analyses a test that is a function or a method, with no Gherkin."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from scoring.analysis.analysis import Analysis
from scoring.analysis.flow.collected import Collected
from scoring.analysis.flow.following import NO_DEFINITIONS
from scoring.analysis.function_steps import TestSteps, analysis_of, steps_of
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.modules import UnloadableError
from scoring.model.inventory import Test
from scoring.runners.pytest.code import ModuleCode, code_of
from scoring.runners.pytest.interpreter import PytestInterpreter
from scoring.runners.pytest.nodes import Node


def heading_of(test: Test) -> Scenario:
    """Only the analysis shows its steps."""
    return Scenario(Node.parse(test.node).title, ())


def analyse(test: Test, heading: Scenario | None) -> Analysis:
    """Raises UnloadableError if its code does not parse."""
    assert heading
    code = code_of(test.project.files)
    followed, collected = _follow(code, Node.parse(test.node).names)
    return analysis_of(followed, heading.title, test.file, code.modules, collected)


def steps_for_a_run(test: Test) -> dict[str, Any]:
    """`sandbox/runners/pytest/steps.py` reads this. Code that we cannot parse is run without steps."""
    with suppress(UnloadableError, RecursionError):
        names = Node.parse(test.node).names
        followed, _ = _follow(code_of(test.project.files), names)
        own = {"name": names[-1], "with_lines": followed.with_lines, "ends_in_a_loop": followed.ends_in_a_loop}
        return {"function": followed.for_a_run(test.file) | own}
    return {}


@lru_cache(maxsize=256)
def _follow(code: ModuleCode, names: tuple[str, ...]) -> tuple[TestSteps, Collected]:
    """All of a function's parameters, and all of its runs, share this work."""
    test = code.test_named(names)
    assert test and test.function, "the reader has found it"
    interpreter = PytestInterpreter(test, NO_DEFINITIONS)
    return steps_of(interpreter.follow_function(test.function), test.module, test.function.name), interpreter.collected
