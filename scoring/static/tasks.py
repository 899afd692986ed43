"""A WebTestPilot task as a scenario whose steps bring their own code."""

import ast

from scoring.static.definitions import Definition
from scoring.static.gherkin import GherkinStep, Scenario
from scoring.static.matching import matcher_for
from scoring.static.modules import Module, UnloadableError, line_evidence
from scoring.tasks import Snippet, Task, TaskStep


def task_scenario(task: Task, file: str, text: str) -> Scenario:
    lines = text.split("\n")
    steps = (
        GherkinStep(step.type.title(), step.type, step.text, file, step.line, written=lines[step.line - 1].strip())
        for step in task.steps
    )
    return Scenario(task.name, tuple(steps))


def task_code(task: Task, scenario: Scenario, file: str, text: str) -> dict[GherkinStep, Definition]:
    """Raises UnloadableError. Lines are those of the task's own file."""
    module = Module(file, text, ast.parse("import re"))
    return {written: _definition(step, module) for written, step in zip(scenario.steps, task.steps, strict=True)}


def _definition(step: TaskStep, module: Module) -> Definition:
    function = ast.parse("def step(page): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = [statement for snippet in step.snippets for statement in _statements(snippet, module)]
    place = ast.Call(ast.Name(step.type), [], [], lineno=step.snippets[0].line if step.snippets else step.line)
    return Definition(step.type, step.text, matcher_for("re", "(?s:.*)", ()), module, function, place)


def _statements(snippet: Snippet, module: Module) -> list[ast.stmt]:
    try:
        return ast.parse("\n" * (snippet.line - 1) + snippet.code).body
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or snippet.line
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)} (line {line})"
        raise UnloadableError(reason, line_evidence(module.path, module.lines, line)) from error
