"""Reads a WebTestPilot task as a scenario whose steps bring their own code."""

import ast

from scoring.analysis.analysis import Analysis, as_behave_would
from scoring.analysis.steps.definitions import Definition, Definitions
from scoring.analysis.steps.gherkin import GherkinStep, Scenario
from scoring.analysis.steps.matching import matcher_for
from scoring.analysis.steps.modules import Module, UnloadableError, line_evidence
from scoring.model.inventory import Test
from scoring.runners.webtestpilot.tasks import Snippet, Task, TaskStep


def task_scenario(test: Test) -> Scenario:
    task = Task.model_validate(test.details)
    lines = test.project.files[test.file].split("\n")
    steps = (
        GherkinStep(step.type.title(), step.type, step.text, test.file, step.line, written=lines[step.line - 1].strip())
        for step in task.steps
    )
    return Scenario(task.name, tuple(steps))


def analyse(test: Test, scenario: Scenario | None) -> Analysis:
    """Raises UnloadableError if a snippet does not parse. Line numbers are those of the task's own file."""
    assert scenario, "the reader refuses a task without steps"
    module = Module(test.file, test.project.files[test.file], ast.parse("import re"))
    steps = zip(scenario.steps, Task.model_validate(test.details).steps, strict=True)
    bound = {written: _definition(step, module) for written, step in steps}
    return as_behave_would(scenario, [module], Definitions((), open_ended=False), bound)


def _definition(step: TaskStep, module: Module) -> Definition:
    function = ast.parse("def step(page): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = [statement for snippet in step.snippets for statement in _statements(snippet, module)]
    line = step.snippets[0].line if step.snippets else step.line
    place = ast.Call(ast.Name(step.type), [], [], lineno=line)
    return Definition(step.type, step.text, matcher_for("re", "(?s:.*)", ()), module, function, place)


def _statements(snippet: Snippet, module: Module) -> list[ast.stmt]:
    try:
        return ast.parse("\n" * (snippet.line - 1) + snippet.code).body
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or snippet.line
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)} (line {line})"
        raise UnloadableError(reason, line_evidence(module.path, module.lines, line)) from error
