"""Follows what is Playwright Test's own: groups and hooks."""

from scoring.analysis.flow.abstract import UNSEEN, Known, Variables, callable_of
from scoring.analysis.flow.following import NO_DEFINITIONS, FunctionFollower
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.steps.modules import Function
from scoring.runners.playwright.fixtures import FixtureInterpreter
from scoring.runners.playwright.outline import Outline, WrittenTest


class TestInterpreter(FunctionFollower, FixtureInterpreter):
    def __init__(self, outline: Outline, test: WrittenTest) -> None:
        FixtureInterpreter.__init__(self, outline, NO_DEFINITIONS, None)
        self._test = test
        self._scopes: list[Variables | None] = [None]
        """Each group has one. The file's own variables are shared."""

    def set_up(self) -> None:
        for group in self._test.groups[1:]:
            scope = Variables({}, self._scopes[-1])
            self.run(group.statements, CallFrame(self.outline.script, scope))
            self._scopes.append(scope)
        self.set_up_automatic_fixtures()
        for depth, hook in (*self._test.hooks("before_all"), *self._test.hooks("before_each")):
            self.invoke(self._callable(hook, depth), self.from_the_runner(), self.fixtures_for(hook), UNSEEN)
        self.fixtures_for(self._test.function)
        for depth, hook in (*self._test.hooks("after_all"), *self._test.hooks("after_each")):
            self.add_cleanup(self._callable(hook, depth), self.outline.script, self.fixtures_for(hook), UNSEEN)

    def call_the_test(self, function: Function) -> None:
        frame = CallFrame(self.outline.script, Variables({}))
        self.invoke(self._callable(function, -1), frame, self.fixtures_for(function), UNSEEN)

    def _callable(self, function: Function, depth: int) -> Known:
        return callable_of(self.outline.script, function, closure=self._scopes[depth])
