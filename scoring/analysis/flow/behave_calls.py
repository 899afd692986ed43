"""Follows what is Behave's own: its hooks and fixtures, its context, and nested steps."""

from scoring.analysis.flow.abstract import (
    CONTEXT,
    NOTHING,
    UNSEEN,
    Known,
    Variables,
    callable_of,
    depending_on,
    join,
    literal,
)
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.interpreter import Interpreter, text_of
from scoring.analysis.flow.library_calls import Arguments
from scoring.analysis.flow.memory import HOLDS_A_BROWSER
from scoring.analysis.steps.binding import bind, is_in_doubt
from scoring.analysis.steps.definitions import Definition
from scoring.analysis.steps.gherkin import GherkinStep, read_steps
from scoring.model.data_flow import HOLE

# In a nested step it stands for what is only known at run time. Most fields accept digits.
STAND_IN = "70707"
STEP_DATA = ("context.table", "context.text")
FIXTURE_USERS = ("use_fixture", "use_fixture_by_tag", "use_composite_fixture_with")


class BehaveInterpreter(Interpreter):
    @property
    def loader(self) -> type[Interpreter]:
        return BehaveInterpreter

    def set_up(self) -> None:
        self._hooks("before_")

    def tear_down(self) -> None:
        self._hooks("after_")
        super().tear_down()

    def call_runner(self, name: str, given: Arguments, frame: CallFrame) -> Known | None:
        if not given.written:
            return None
        first, *others = given.positional or given.written
        if name == "execute_steps":
            self._run_nested_steps(first, frame)
            return NOTHING
        if name == "add_cleanup":
            self.add_cleanup(first, frame.module, *others, **given.named)
            return NOTHING
        if name == "fixture_call_params":
            return first
        if name == "use_fixture" and first.functions:
            return self.use_fixtures(first, others, given.named, frame)
        if name in FIXTURE_USERS and join(others).functions:
            return self.use_fixtures(join(others), [CONTEXT], {}, frame)
        return None

    def _hooks(self, prefix: str) -> None:
        for module, function in self.symbols.hooks:
            if function.name.startswith(prefix):
                self.invoke(callable_of(module, function), CallFrame(module, Variables({})), CONTEXT)

    def run_step(self, step: GherkinStep, definition: Definition, caller: CallFrame, unknown: Known = UNSEEN) -> None:
        """`unknown` is what the parts of a nested step that are not known were made from."""
        if is_in_doubt(step, definition, self._definitions):
            self.collected.note_unseen_call(caller)
            return

        def known(text: str) -> Known:
            if STAND_IN in text:
                return unknown._replace(text=text.replace(STAND_IN, HOLE))
            return literal(text)

        matched = self.arguments_of(step, definition)
        positional = [known(text_of(found)) for found in matched if not found.name]
        named = {found.name: known(text_of(found)) for found in matched if found.name}
        data = join(map(known, step.data.split("\n")))._replace(text=HOLE)
        self.shared |= dict.fromkeys(STEP_DATA, data)
        parameters = definition.function.args.args
        is_a_task = bool(parameters) and bool(HOLDS_A_BROWSER.search(parameters[0].arg))
        [callee] = callable_of(definition.module, definition.function).functions
        self.enter(callee, [UNSEEN if is_a_task else CONTEXT, *positional], named, caller)

    def _run_nested_steps(self, text: Known, frame: CallFrame) -> None:
        nested = read_steps(text.text.replace(HOLE, STAND_IN), frame.module.path, self._language)
        if not nested:
            self.collected.note_unseen_call(frame)
        outer_data = {name: self.shared.get(name, NOTHING) for name in STEP_DATA}
        outer_values = self.step_values
        for step in nested:
            definition = bind(step, self._definitions)
            if definition:
                self.run_step(step, definition, frame, depending_on(UNSEEN, text))
            else:
                self.collected.note_unseen_call(frame)
        self.shared |= outer_data
        self.step_values = outer_values
