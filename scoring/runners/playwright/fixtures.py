"""Follows Playwright Test's fixtures, for its own tests and for the scenarios of playwright-bdd."""

import ast

from scoring.analysis.flow.abstract import DRIVER, NOTHING, UNSEEN, Known, Variables
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.memory import browser_if_so_named
from scoring.analysis.steps.definitions import Definitions
from scoring.analysis.steps.modules import Function
from scoring.runners.playwright.outline import BROWSER_FIXTURES, Fixture, Outline
from scoring.runners.playwright.scripts import ScriptInterpreter
from scoring.runners.playwright.translation.nodes import Closure, requested_by

THE_RUNNER = ast.Lambda(ast.arguments([], [], None, [], [], None, []), ast.Constant(None))


class FixtureInterpreter(ScriptInterpreter):
    def __init__(self, outline: Outline, definitions: Definitions, language: str | None) -> None:
        super().__init__(outline.scripts, definitions, language)
        self.outline = outline
        self._values: dict[str, Known] = {}
        self._under_way: list[Fixture] = []

    def set_up_automatic_fixtures(self) -> None:
        for name, fixtures in self.outline.fixtures.items():
            if fixtures[-1].is_automatic:
                self.fixture(name)

    def fixtures_for(self, function: Function) -> Known:
        return Known(entries=tuple((name, self.fixture(name)) for name in requested_by(function)))

    def fixture(self, name: str) -> Known:
        if name in self._values:
            return self.as_it_is_now(self._values[name])
        fixtures = [fixture for fixture in self.outline.fixtures.get(name, ()) if fixture not in self._under_way]
        if not fixtures:
            return DRIVER if name in BROWSER_FIXTURES else UNSEEN
        fixture = fixtures[-1]
        value = self.value(fixture.value, CallFrame(fixture.script, Variables({})))
        if isinstance(fixture.value, Closure):
            self._under_way.append(fixture)
            given = [self.fixtures_for(fixture.value.function), NOTHING, UNSEEN]
            value = self.use_fixtures(value, given, {}, self.from_the_runner())
            self._under_way.pop()
        self._values[name] = browser_if_so_named(name, value)
        return self._values[name]

    def from_the_runner(self) -> CallFrame:
        """What a fixture gives is used, so it is not called as the outermost function."""
        return CallFrame(self.outline.script, Variables({}), active=(THE_RUNNER,))
