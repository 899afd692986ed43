"""Follows a test function, and notes what each of its statements does."""

import ast
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.analysis.flow.blindness import ends_in_failure
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.interpreter import Interpreter
from scoring.analysis.flow.matchers import EXPECTS_AN_ERROR
from scoring.analysis.flow.wrappers import EXPECTS_AN_EVENT
from scoring.analysis.steps.definitions import Definitions
from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import Action, ActionKind, Check

NO_DEFINITIONS = Definitions((), open_ended=False)


@dataclass
class Statement:
    """Holds what one statement did. Where its body has statements of their own, that is only its first lines."""

    node: ast.stmt
    last_line: int
    moment: int
    is_repeated: bool = False
    has_a_body: bool = False
    actions: list[Action] = field(default_factory=list)
    check_numbers: list[int] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    """Only the test's end settles these."""
    is_opaque: bool = False
    runs_a_script: bool = False


class FollowedFunction(NamedTuple):
    set_up: Statement
    """This stands for the fixtures."""
    statements: list[Statement]
    hook_checks: tuple[Check, ...]


class Counts(NamedTuple):
    actions: int = 0
    checks: int = 0
    unseen_calls: int = 0
    scripts: int = 0


class FunctionFollower(Interpreter):
    """A runner's interpreter of tests without Gherkin inherits from this."""

    _may_go_deeper = False

    @abstractmethod
    def call_the_test(self, function: Function) -> None: ...

    def follow_function(self, function: Function) -> FollowedFunction:
        self._test_function = function
        self._statements: dict[int, Statement] = {}
        self._open = [Statement(function, function.lineno, moment=0)]
        self._counted = Counts()
        self.load_modules()
        self.set_up()
        self._may_go_deeper = True
        self.call_the_test(self._test_function)
        self._count()
        self._may_go_deeper = False
        hook_checks = self.checks_of_the_teardown()
        statements = [statement for _, statement in sorted(self._statements.items())]
        for statement in statements:
            statement.checks = self.collected.settled(statement.check_numbers)
        return FollowedFunction(self._open[0], statements, hook_checks)

    def run(self, statements: Sequence[ast.stmt], frame: CallFrame) -> None:
        if not self._may_go_deeper or frame.active != (self._test_function,):
            super().run(statements, frame)
            return
        for node in statements:
            with self._within(node, frame.module):
                super().run([node], frame)
            if isinstance(node, ast.Return) and not frame.branching:
                break

    @contextmanager
    def _within(self, node: ast.stmt, module: Module) -> Iterator[None]:
        self._count()
        body = _body_with_steps(node, module)
        last_line = node.end_lineno or node.lineno
        if body:
            last_line = max(node.lineno, body[0].lineno - 1)
        is_repeated = any(isinstance(outer.node, ast.For | ast.AsyncFor) for outer in self._open)
        new = Statement(node, last_line, self._counted.actions, is_repeated, has_a_body=bool(body))
        statement = self._statements.setdefault(node.lineno, new)
        self._open.append(statement)
        self._may_go_deeper = bool(body)
        yield
        self._count()
        if (
            isinstance(node, ast.Expr)
            and statement.runs_a_script
            and not (statement.actions or statement.check_numbers)
        ):
            # Its result is dropped, so it was run for what it does.
            self.collected.browser.actions.append(Action(kind=ActionKind.SCRIPT, evidence=module.evidence(node)))
            self._count()
        self._open.pop()
        self._may_go_deeper = True

    def _count(self) -> None:
        """Lays all that has been collected since the last call to the statement under way."""
        browser = self.collected.browser
        before = self._counted
        now = Counts(len(browser.actions), len(self.collected.checks), self.collected.unseen_calls, browser.scripts_run)
        statement = self._open[-1]
        statement.actions += browser.actions[before.actions :]
        statement.check_numbers += range(before.checks, now.checks)
        if now.unseen_calls > before.unseen_calls:
            statement.is_opaque = True
        if now.scripts > before.scripts:
            statement.runs_a_script = True
        self._counted = now


def _body_with_steps(node: ast.stmt, module: Module) -> list[ast.stmt]:
    """Returns nothing for a statement that does one thing as a whole, as `with raises(...)` or a polling loop does."""
    match node:
        case ast.With(items) | ast.AsyncWith(items):
            names = [module.called_name(item.context_expr) for item in items if isinstance(item.context_expr, ast.Call)]
            if any(EXPECTS_AN_ERROR.fullmatch(name) or EXPECTS_AN_EVENT.fullmatch(name) for name in names):
                return []
            return node.body
        case ast.If() if ends_in_failure(node.body, module):
            return []
        case ast.If() | ast.For() | ast.AsyncFor() | ast.Try():
            return node.body
    return []
