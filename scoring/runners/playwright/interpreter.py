"""Follows what is Playwright Test's own: groups, hooks and fixtures."""

from scoring.analysis.flow.abstract import DRIVER, NOTHING, UNSEEN, Known, Variables, callable_of
from scoring.analysis.flow.following import NO_DEFINITIONS, FunctionFollower
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.memory import browser_if_so_named
from scoring.analysis.steps.modules import Function
from scoring.runners.playwright.outline import BROWSER_FIXTURES, Fixture, Outline, WrittenTest
from scoring.runners.playwright.scripts import ScriptInterpreter
from scoring.runners.playwright.translation.nodes import Closure, requested_by


class TestInterpreter(FunctionFollower, ScriptInterpreter):
    def __init__(self, outline: Outline, test: WrittenTest) -> None:
        super().__init__(outline.scripts, NO_DEFINITIONS, None)
        self._outline = outline
        self._test = test
        self._scopes: list[Variables | None] = [None]
        """Each group has one. The file's own variables are shared."""
        self._values: dict[str, Known] = {}
        self._under_way: list[Fixture] = []

    def set_up(self) -> None:
        for group in self._test.groups[1:]:
            scope = Variables({}, self._scopes[-1])
            self.run(group.statements, CallFrame(self._outline.script, scope))
            self._scopes.append(scope)
        for name, fixtures in self._outline.fixtures.items():
            if fixtures[-1].is_automatic:
                self._fixture(name)
        for depth, hook in (*self._test.hooks("before_all"), *self._test.hooks("before_each")):
            self.invoke(self._callable(hook, depth), self._from_the_runner(), self._fixtures_for(hook), UNSEEN)
        self._fixtures_for(self._test.function)
        for depth, hook in (*self._test.hooks("after_all"), *self._test.hooks("after_each")):
            self.add_cleanup(self._callable(hook, depth), self._outline.script, self._fixtures_for(hook), UNSEEN)

    def call_the_test(self, function: Function) -> None:
        frame = CallFrame(self._outline.script, Variables({}))
        self.invoke(self._callable(function, -1), frame, self._fixtures_for(function), UNSEEN)

    def _callable(self, function: Function, depth: int) -> Known:
        return callable_of(self._outline.script, function, closure=self._scopes[depth])

    def _fixtures_for(self, function: Function) -> Known:
        return Known(entries=tuple((name, self._fixture(name)) for name in requested_by(function)))

    def _fixture(self, name: str) -> Known:
        if name in self._values:
            return self.as_it_is_now(self._values[name])
        fixtures = [fixture for fixture in self._outline.fixtures.get(name, ()) if fixture not in self._under_way]
        if not fixtures:
            return DRIVER if name in BROWSER_FIXTURES else UNSEEN
        fixture = fixtures[-1]
        value = self.value(fixture.value, CallFrame(fixture.script, Variables({})))
        if isinstance(fixture.value, Closure):
            self._under_way.append(fixture)
            given = [self._fixtures_for(fixture.value.function), NOTHING, UNSEEN]
            value = self.use_fixtures(value, given, {}, self._from_the_runner())
            self._under_way.pop()
        self._values[name] = browser_if_so_named(name, value)
        return self._values[name]

    def _from_the_runner(self) -> CallFrame:
        """What a fixture gives is used, so it is not called as the outermost function."""
        return CallFrame(self._outline.script, Variables({}), active=(self._test.function,))
