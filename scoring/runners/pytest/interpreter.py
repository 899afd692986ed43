"""Follows what is pytest's own: fixtures, parameters, and the methods that set a class up and tear it down."""

import re
from collections.abc import Mapping

from scoring.analysis.flow.abstract import (
    DRIVER,
    NOTHING,
    UNSEEN,
    Callee,
    Known,
    Variables,
    depending_on,
    item_of,
    join,
    literal,
)
from scoring.analysis.flow.following import FunctionFollower
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.interpreter import text_of
from scoring.analysis.flow.library_calls import Arguments
from scoring.analysis.flow.memory import bound, browser_if_so_named
from scoring.analysis.steps.definitions import Definition, Definitions
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import HOLE
from scoring.runners.pytest.code import Fixture, TestFunction, argument_of, requested_by

# pytest-playwright, pytest-selenium, pytest-splinter and SeleniumBase give a browser under these names.
PLUGINS_BROWSERS = re.compile(r"page|(new_)?context|(session_)?browser|launch_browser|driver|selenium|sb")
SET_UP = (
    *("setup_module", "setUpModule", "setup_function"),
    *("setup_class", "setUpClass", "setup_method", "setUp", "asyncSetUp"),
)
TEAR_DOWN = ("asyncTearDown", "tearDown", "teardown_method", "tearDownClass", "teardown_class", "teardown_function")


class PytestInterpreter(FunctionFollower):
    def __init__(self, test: TestFunction, definitions: Definitions, language: str | None = None) -> None:
        super().__init__(test.code.modules, definitions, language)
        self.test = test
        self._values: dict[str, Known] = {}
        self._under_way: list[Fixture] = []
        self._instance = NOTHING

    def set_up(self) -> None:
        if self.test.classes:
            self._instance = self.new_object(self.test.classes[-1])
        for name in TEAR_DOWN[::-1]:
            if method := self._set_up_method(name):
                self.add_cleanup(method, self.test.module)
        for name in SET_UP:
            if method := self._set_up_method(name):
                self.invoke(method, self._from_pytest())
        for name in self.test.requested:
            self.fixture(name)

    def call_runner(self, name: str, given: Arguments, frame: CallFrame) -> Known | None:
        if not given.positional:
            return None
        first, *others = given.positional
        if name in ("addfinalizer", "addCleanup", "addClassCleanup"):
            if first.functions:
                self.add_cleanup(first, frame.module, *others, **given.named)
            return NOTHING
        if name == "getfixturevalue" and HOLE not in first.text:
            return self.fixture(first.text)
        return None

    def run_step(self, step: GherkinStep, definition: Definition, caller: CallFrame) -> None:
        """A step of pytest-bdd gets fixtures beside its arguments, and what it returns may become one."""
        given = {found.name: literal(text_of(found)) for found in self.arguments_of(step, definition) if found.name}
        data = join(map(literal, step.data.split("\n")))._replace(text=HOLE)
        given |= {"datatable": data._replace(many=True), "docstring": data}
        target = argument_of(definition.decorator, None, "target_fixture")
        name = target and definition.module.string(target)
        if name:
            caller.active = (definition.function,)  # what it returns is used
        result = self._call(definition.module, definition.function, caller, given)
        if name:
            self._values[name] = browser_if_so_named(name, result)

    def call_the_test(self, function: Function) -> None:
        self._call(self.test.module, function, CallFrame(self.test.module, Variables({})), {})

    def fixture(self, name: str) -> Known:
        if name in self.test.parameters:
            return self._parameter(name)
        fixtures = [fixture for fixture in self.test.fixtures.get(name, ()) if fixture not in self._under_way]
        if name in self._values:
            return self.as_it_is_now(self._values[name])
        if not fixtures:
            return DRIVER if PLUGINS_BROWSERS.fullmatch(name) else UNSEEN
        self._under_way.append(fixtures[-1])
        value = self._call(fixtures[-1].module, fixtures[-1].function, self._from_pytest(), {})
        self._under_way.pop()
        self._values[name] = browser_if_so_named(name, value)
        return self._values[name]

    def _parameter(self, name: str) -> Known:
        """It may be any of the values, so one analysis serves all of a function's parameters."""
        mark = self.test.parameters[name]
        values = mark.argument(1, "argvalues")
        if values is None:
            return UNSEEN
        found = item_of(self.value(values, CallFrame(mark.module, Variables({}))))
        if found.functions or found.instance or found.locator is not None:
            return depending_on(found, UNSEEN)
        return Known(reads=found.reads, literals=found.literals)

    def _call(self, module: Module, function: Function, caller: CallFrame, given: Mapping[str, Known]) -> Known:
        named = {name: given.get(name) or self.fixture(name) for name in requested_by(function)}
        positional: tuple[Known, ...] = ()
        if function in self.symbols.class_of:
            positional = bound(module, function, self._instance).functions[0].positional
        callee = Known(functions=(Callee(module, function, positional=positional),))
        return self.use_fixtures(callee, (), named, caller)

    def _set_up_method(self, name: str) -> Known | None:
        if self.test.classes:
            method = self.method_of(self._instance, name)
            if method:
                return method
        for module, function in self.test.code.in_force:
            if module is self.test.code.module and function.name == name:
                return Known(functions=(Callee(module, function),))
        return None

    def _from_pytest(self) -> CallFrame:
        """What a fixture returns is used, so it is not called as the outermost function."""
        frame = CallFrame(self.test.module, Variables({}))
        if self.test.function:
            frame.active = (self.test.function,)
        return frame
