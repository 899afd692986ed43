"""Divides a test function into steps, by what each of its statements does.

A statement that acts or checks is a step. One that only reads, waits or computes belongs to the step that follows it.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.analysis.flow.blindness import ends_in_failure
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.matchers import EXPECTS_AN_ERROR
from scoring.analysis.steps.definitions import Definitions
from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import Action, ActionKind, Check, CheckKind, DataFlow, StepFlow
from scoring.runners.pytest.code import TestFunction
from scoring.runners.pytest.interpreter import PytestInterpreter

NO_DEFINITIONS = Definitions((), open_ended=False)
LONGEST_TEXT = 160
SET_UP_TEXT = "the fixtures are set up"
NO_INPUTS = (ActionKind.OPEN, ActionKind.SWITCH, ActionKind.WINDOW)
SIGNS_IN = re.compile(r"log_?(in|on)|sign_?(in|on)|authenticate", re.IGNORECASE)


@dataclass
class Statement:
    """Holds what one statement did. For a statement whose body has steps of its own, that is only its first lines."""

    node: ast.stmt
    last_line: int
    moment: int
    is_repeated: bool
    scripts_before: int = 0
    actions: list[Action] = field(default_factory=list)
    check_numbers: list[int] = field(default_factory=list)
    is_opaque: bool = False


class FollowedTest(NamedTuple):
    flow: DataFlow
    """Its first step stands for the fixtures. What they check is only that the test can start."""
    spans: list[tuple[int, int]]
    """Each of the other steps takes these lines."""
    ends_in_a_loop: bool


class FunctionInterpreter(PytestInterpreter):
    def __init__(self, test: TestFunction, function: Function) -> None:
        super().__init__(test, NO_DEFINITIONS)
        self._test_function = function
        self._set_up = Statement(function, function.lineno, moment=0, is_repeated=False)
        self._statements: dict[int, Statement] = {}
        self._open = [self._set_up]
        self._counted = (0, 0, 0)
        self._may_go_deeper = False

    def follow_function(self) -> FollowedTest:
        self.load_modules()
        self.set_up()
        self._may_go_deeper = True
        self.call_the_test(self._test_function)
        self._count()
        self._may_go_deeper = False
        return self._divided(self.checks_of_the_teardown())

    def run(self, statements: Sequence[ast.stmt], frame: CallFrame) -> None:
        if frame.active != (self._test_function,) or not self._may_go_deeper:
            super().run(statements, frame)
            return
        for node in statements:
            with self._within(node):
                super().run([node], frame)
            if isinstance(node, ast.Return) and not frame.branching:
                break

    @contextmanager
    def _within(self, node: ast.stmt) -> Iterator[None]:
        self._count()
        body = _body_with_steps(node, self.test.module)
        last_line = max(node.lineno, body[0].lineno - 1) if body else node.end_lineno or node.lineno
        is_repeated = any(isinstance(outer.node, ast.For | ast.AsyncFor) for outer in self._open)
        browser = self.collected.browser
        statement = Statement(node, last_line, len(browser.actions), is_repeated, browser.scripts_run)
        self._open.append(self._statements.setdefault(node.lineno, statement))
        self._may_go_deeper = bool(body)
        yield
        self._note_lone_script(node, statement)
        self._count()
        self._open.pop()
        self._may_go_deeper = True

    def _note_lone_script(self, node: ast.stmt, statement: Statement) -> None:
        """A script whose result is dropped was run for what it does."""
        browser = self.collected.browser
        has_no_other_part = len(browser.actions) == statement.moment and len(self.collected.checks) == self._counted[1]
        if isinstance(node, ast.Expr) and has_no_other_part and browser.scripts_run > statement.scripts_before:
            browser.actions.append(Action(kind=ActionKind.SCRIPT, evidence=self.test.module.evidence(node)))

    def _count(self) -> None:
        """Lays all that has been collected since the last call to the statement under way."""
        collected = self.collected
        actions, checks, unseen_calls = self._counted
        statement = self._open[-1]
        statement.actions += collected.browser.actions[actions:]
        statement.check_numbers += range(checks, len(collected.checks))
        statement.is_opaque |= collected.unseen_calls > unseen_calls
        self._counted = len(collected.browser.actions), len(collected.checks), collected.unseen_calls

    def _divided(self, hook_checks: tuple[Check, ...]) -> FollowedTest:
        steps = [self._step_of("given", [self._set_up]).changed(text=SET_UP_TEXT, checks=(), opaque=False)]
        groups: list[list[Statement]] = []
        waiting: list[Statement] = []
        for _, statement in sorted(self._statements.items()):
            waiting.append(statement)
            step_type = self._type_of(statement, steps)
            if step_type:
                steps.append(self._step_of(step_type, waiting))
                groups.append(waiting)
                waiting = []
        while waiting and not self._checks_of(waiting[-1]):
            waiting.pop()
        if waiting:  # a last wait or lookup is the test's check
            steps.append(self._step_of("then", waiting))
            groups.append(waiting)
        elif groups and steps[-1].opaque and not steps[-1].actions and not _has_checked_the_action(steps):
            steps[-1] = steps[-1].changed(type="then")
        flow = DataFlow(steps=tuple(steps), hook_checks=hook_checks, has_gherkin=False)
        spans = [(group[0].node.lineno, group[-1].last_line) for group in groups]
        return FollowedTest(flow, spans, ends_in_a_loop=bool(groups) and groups[-1][-1].is_repeated)

    def _type_of(self, statement: Statement, earlier: Sequence[StepFlow]) -> str | None:
        """Returns None for a statement that is no step by itself."""
        is_under_way = any(
            step.type == "then" or _gives_input(step.actions) for step in earlier if step.type != "given"
        )
        asserts = any(check.kind in (CheckKind.ASSERTION, CheckKind.RAISE) for check in self._checks_of(statement))
        if isinstance(statement.node, ast.Assert) or (asserts and not statement.actions):
            return "then"
        if _gives_input(statement.actions):
            only_signs_in = len(statement.actions) > 1 and _calls_a_sign_in(statement.node)
            if only_signs_in and not is_under_way and not SIGNS_IN.search(self._test_function.name):
                return "given"
            return "when"
        if statement.actions:
            return "when" if is_under_way or asserts else "given"
        if statement.is_opaque and isinstance(statement.node, ast.Expr):
            return "when"
        return None

    def _checks_of(self, statement: Statement) -> list[Check]:
        return self.collected.settled(statement.check_numbers)

    def _step_of(self, step_type: str, statements: Sequence[Statement]) -> StepFlow:
        module = self.test.module
        main = statements[-1]
        evidence = module.evidence(main.node)
        return StepFlow(
            type=step_type,
            text=_text_of(main, module),
            evidence=evidence,
            definition=evidence,
            moment=statements[0].moment,
            actions=tuple(action for statement in statements for action in statement.actions),
            checks=tuple(check for statement in statements for check in self._checks_of(statement)),
            opaque=main.is_opaque,
        )


def _body_with_steps(node: ast.stmt, module: Module) -> list[ast.stmt]:
    """Returns nothing for a statement that does one thing as a whole, as `with raises(...)` or a polling loop does."""
    match node:
        case ast.With(items) | ast.AsyncWith(items):
            calls = [item.context_expr for item in items if isinstance(item.context_expr, ast.Call)]
            if any(EXPECTS_AN_ERROR.fullmatch(module.called_name(call)) for call in calls):
                return []
            return node.body
        case ast.If() if ends_in_failure(node.body, module):
            return []
        case ast.If() | ast.For() | ast.AsyncFor() | ast.Try():
            return node.body
    return []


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
    if isinstance(statement.node, ast.Assert):
        text = f"assert {ast.unparse(statement.node.test)}"
    elif isinstance(statement.node, ast.Expr | ast.Assign):
        text = ast.unparse(statement.node)
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."
