"""Divides a test function into steps, by what each of its statements does.

A statement that acts or checks is a step. One that only reads, waits or computes belongs to the step that follows it.
"""

import ast
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from scoring.analysis.analysis import Analysis
from scoring.analysis.flow.collected import Collected
from scoring.analysis.flow.following import NO_DEFINITIONS, FollowedFunction, Statement
from scoring.analysis.steps.gherkin import GherkinStep, Scenario
from scoring.analysis.steps.modules import Module
from scoring.model.data_flow import Action, ActionKind, CheckKind, DataFlow, Source, StepFlow

LONGEST_TEXT = 160
SET_UP_TEXT = "the fixtures are set up"
NO_INPUTS = (ActionKind.OPEN, ActionKind.SWITCH, ActionKind.WINDOW)
SIGNS_IN = re.compile(r"log_?(in|on)|sign_?(in|on)|authenticate", re.IGNORECASE)
SIGNS_IN_IN_WORDS = re.compile(r"\b(log|sign)s?[ -](in|on)\b", re.IGNORECASE)
ONLY_LISTEN = ("on", "once", "remove_listener", "route", "route_from_har", "expose_function")


class TestSteps(NamedTuple):
    flow: DataFlow
    """Its first step stands for the fixtures. What they check is only that the test can start, and is left out."""
    spans: list[tuple[int, int]]
    """Each of the other steps takes these lines."""
    with_lines: list[int]
    """On these lines stands a `with` that has steps in it."""
    ends_in_a_loop: bool

    def for_a_run(self, file: str) -> dict[str, Any]:
        """Returns what an executor needs to tell from a line of that file which step is under way."""
        steps = [{"type": step.type, "text": step.text, "line": step.evidence.line_start} for step in self.flow.steps]
        return {"file": file, "steps": steps, "spans": self.spans}


def analysis_of(steps: TestSteps, title: str, file: str, modules: Sequence[Module], collected: Collected) -> Analysis:
    written = (
        GherkinStep(step.type.title(), step.type, step.text, file, step.evidence.line_start or 1, code=step.evidence)
        for step in steps.flow.steps
    )
    return Analysis(Scenario(title, tuple(written)), modules, NO_DEFINITIONS, {}, steps.flow, collected)


def steps_of(followed: FollowedFunction, module: Module, title: str) -> TestSteps:
    steps = [_step_of("given", [followed.set_up], module).changed(text=SET_UP_TEXT, opaque=False)]
    groups: list[list[Statement]] = []
    waiting: list[Statement] = []
    for statement in followed.statements:
        waiting.append(statement)
        step_type = _type_of(statement, steps, title, module)
        if step_type:
            steps.append(_step_of(step_type, waiting, module))
            groups.append(waiting)
            waiting = []
    while waiting and not waiting[-1].checks:
        waiting.pop()
    if waiting:  # a last wait or lookup is the test's check
        steps.append(_step_of("then", waiting, module))
        groups.append(waiting)
    elif steps[-1].opaque and not steps[-1].actions and not _has_checked_the_action(steps):
        steps[-1] = steps[-1].changed(type="then")
    steps = _with_clean_up(steps)
    blocks = [
        found for found in followed.statements if found.has_a_body and isinstance(found.node, ast.With | ast.AsyncWith)
    ]
    return TestSteps(
        flow=DataFlow(steps=tuple(steps), hook_checks=followed.hook_checks, has_gherkin=False),
        spans=[(group[0].node.lineno, group[-1].last_line) for group in groups],
        with_lines=[line for block in blocks for line in range(block.node.lineno, block.last_line + 1)],
        ends_in_a_loop=bool(groups) and groups[-1][-1].is_repeated,
    )


def _with_clean_up(steps: list[StepFlow]) -> list[StepFlow]:
    """Calls below the last check that leave the page alone only clean up. Like the set-up, they need no check."""
    tested = list(steps)
    while tested[-1].type == "when" and not (tested[-1].actions or tested[-1].checks):
        tested.pop()
    if tested[-1].type != "then":
        return steps
    return [*tested, *(step.changed(type="given") for step in steps[len(tested) :])]


def _type_of(statement: Statement, earlier: Sequence[StepFlow], title: str, module: Module) -> str | None:
    """Returns None for a statement that is no step by itself."""
    node = statement.node
    is_under_way = any(step.type == "then" or _gives_input(step.actions) for step in earlier if step.type != "given")
    asserts = any(check.kind in (CheckKind.ASSERTION, CheckKind.RAISE) for check in statement.checks)
    if isinstance(node, ast.Assert) or (asserts and not statement.actions and not _has_an_unseen_action(statement)):
        return "then"
    if _gives_input(statement.actions):
        only_signs_in = len(statement.actions) > 1 and _calls_a_sign_in(node)
        is_about_that = SIGNS_IN.search(title) or SIGNS_IN_IN_WORDS.search(title)
        if only_signs_in and not is_under_way and not is_about_that:
            return "given"
        return "when"
    if statement.actions:
        return "when" if is_under_way or asserts else "given"
    if _has_an_unseen_action(statement) or (statement.is_opaque and _may_act(node, module)):
        return "when"
    return None


def _step_of(step_type: str, statements: Sequence[Statement], module: Module) -> StepFlow:
    main = statements[-1]
    evidence = module.evidence(main.node)
    return StepFlow(
        type=step_type,
        text=_text_of(main, module),
        evidence=evidence,
        definition=evidence,
        moment=statements[0].moment,
        actions=tuple(action for statement in statements for action in statement.actions),
        checks=tuple(check for statement in statements for check in statement.checks),
        opaque=main.is_opaque,
    )


def _has_an_unseen_action(statement: Statement) -> bool:
    """A block that expects an event has in it what brings that about."""
    return isinstance(statement.node, ast.With | ast.AsyncWith) and any(
        check.sources == [Source.EVENT_PAYLOAD] for check in statement.checks
    )


def _may_act(node: ast.stmt, module: Module) -> bool:
    """Says whether it is a bare call, other than one that only adds a handler."""
    if not isinstance(node, ast.Expr):
        return False
    call = node.value.value if isinstance(node.value, ast.Await) else node.value
    return isinstance(call, ast.Call) and module.called_name(call) not in ONLY_LISTEN


def _gives_input(actions: Sequence[Action]) -> bool:
    return any(action.kind not in NO_INPUTS for action in actions)


def _calls_a_sign_in(node: ast.stmt) -> bool:
    return any(isinstance(call, ast.Call) and SIGNS_IN.search(ast.unparse(call.func)) for call in ast.walk(node))


def _has_checked_the_action(steps: Sequence[StepFlow]) -> bool:
    """If it has not, a last call of code that is out of sight may be the check."""
    known = [step for step in steps if step.actions or step.type == "then"]
    return bool(known) and known[-1].type == "then"


def _text_of(statement: Statement, module: Module) -> str:
    text = " ".join(line.strip() for line in module.lines[statement.node.lineno - 1 : statement.last_line])
    if isinstance(statement.node, ast.Assert | ast.Expr | ast.Assign):
        text = module.code_of(statement.node)
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."
