"""Follows a test as its runner would: the modules, the set-up, the steps, and then teardowns and cleanups."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import count
from typing import Any

from scoring.analysis.flow.abstract import (
    NOTHING,
    Known,
    Variables,
    join,
)
from scoring.analysis.flow.collected import Collected
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.library_calls import Arguments
from scoring.analysis.flow.loading import Loaded
from scoring.analysis.flow.statements import Statements
from scoring.analysis.flow.symbols import symbols_of
from scoring.analysis.sentences import NEGATION, quoted_in, unquoted
from scoring.analysis.steps.definitions import Definition, Definitions
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.analysis.steps.modules import Module
from scoring.model.data_flow import Check, CheckKind, DataFlow, Flaw, StepFlow

# After a text in a sentence, these show that the text only says which thing is meant.
SAYS_MORE = re.compile(r"\b(is|are|has|have|be|shows?|contains?)\b(?! (displayed|listed|present|shown|visible)\b)")


class Interpreter(Statements):
    def __init__(self, modules: Sequence[Module], definitions: Definitions, language: str | None) -> None:
        super().__init__(symbols_of(tuple(modules)), definitions.by_function)
        self._modules = modules
        self._definitions = definitions
        self._language = language
        self._cleanups: list[Callable[[], object]] = []

    @property
    def loader(self) -> "type[Interpreter]":
        """Returns the kind of interpreter that follows the modules' own statements, once for all tests."""
        return Interpreter

    def call_runner(self, name: str, given: Arguments, frame: CallFrame) -> Known | None:
        return None

    def set_up(self) -> None:
        """Follows what the runner calls before the first step, and notes the cleanups."""

    def run_step(self, step: GherkinStep, definition: Definition, caller: CallFrame) -> None:
        """Enters the step's definition with its arguments. Only a runner's own interpreter knows how."""
        self.collected.note_unseen_call(caller)

    def follow(self, bindings: Mapping[GherkinStep, Definition | None]) -> DataFlow:
        self.load_modules()
        self.set_up()
        followed = [self._step(step, definition) for step, definition in bindings.items()]
        hook_checks = self.checks_of_the_teardown()
        steps = tuple(_with_checks(step, self.collected.settled(numbers)) for step, numbers in followed)
        if self._tests_objects_without_a_browser():
            steps = tuple(map(_out_of_sight, steps))
        return DataFlow(steps=steps, hook_checks=hook_checks)

    def tear_down(self) -> None:
        while self._cleanups:
            self._cleanups.pop()()

    def checks_of_the_teardown(self) -> tuple[Check, ...]:
        """Follows the teardown. A shared hook also runs for tests that leave it nothing to check."""
        first = len(self.collected.checks)
        self.tear_down()
        checks = self.collected.settled(range(first, len(self.collected.checks)))
        return tuple(check for check in checks if check.flaw is not Flaw.CONSTANT)

    def add_cleanup(self, function: Known, module: Module, /, *positional: Known, **named: Known) -> None:
        later = CallFrame(module, Variables({}))
        self._cleanups.append(partial(self.invoke, function, later, *positional, **named))

    def arguments_of(self, step: GherkinStep, definition: Definition) -> Sequence[Any]:
        """Returns what the definition's pattern takes from the step, and notes the step's values."""
        match = definition.matcher.match(step.text) or definition.older_match(step.text)
        matched = match.arguments or ()
        self.step_values = {*map(text_of, matched), *quoted_in(step.text)}
        return matched

    def _tests_objects_without_a_browser(self) -> bool:
        """Those objects are then the application itself, and their values are not the test's own constants."""
        browser = self.collected.browser
        uses_objects = any(function in self.symbols.class_of for function in self.collected.functions)
        return uses_objects and not (browser.actions or browser.reads)

    def load_for_others(self) -> Loaded | None:
        """Returns None if loading leaves more behind than values, which only this interpreter could use."""
        self._run_assignments()
        if self._cleanups:
            return None
        return Loaded(self.shared, self._added, next(self._numbers))

    def load_modules(self) -> None:
        if len(self._modules) == 1:
            self._run_assignments()
            return
        loaded = _loaded(self.loader, tuple(self._modules), self._definitions, self._language)
        if loaded:
            self.shared, self._added = loaded.copy()
            self._numbers = count(loaded.next_number)
        else:
            self._run_assignments()
            self.collected = Collected()  # shared constants say nothing of what this scenario does

    def _run_assignments(self) -> None:
        for module in self._modules:
            self.run(_assignments(module.tree), CallFrame(module, Variables(self.shared)))
        for name, (module, node) in self.symbols.classes.items():
            body = Variables({})
            self.run(_assignments(node), CallFrame(module, body))
            self.shared |= {f"{name}.{attribute}": value for attribute, value in body.variables.items()}

    def use_fixtures(
        self, fixtures: Known, positional: Sequence[Known], named: Mapping[str, Known], caller: CallFrame
    ) -> Known:
        results = []

        def postpone_the_rest(value: Known, frame: CallFrame) -> None:
            results.append(value)
            frame.postponed = []
            self._cleanups.append(partial(self._finish_fixture, frame))

        for fixture in fixtures.functions:
            results.append(self.enter(fixture, positional, named, caller, postpone_the_rest))
        return join(results)

    def _finish_fixture(self, frame: CallFrame) -> None:
        statements = frame.postponed or []
        with frame.within(postponed=None, at_yield=None, step_type="", catching=(), condition=NOTHING, skippable=False):
            self.run(statements, frame)

    def _step(self, step: GherkinStep, definition: Definition | None) -> tuple[StepFlow, range]:
        """Returns the step without its checks, and their numbers. Only the scenario's end settles them."""
        collected = self.collected
        actions_before = len(collected.browser.actions)
        checks_before = len(collected.checks)
        unseen_before = collected.unseen_calls
        kept_before = collected.things_kept
        if definition:
            self.run_step(step, definition, CallFrame(definition.module, Variables({}), step_type=step.type))
        flow = StepFlow(
            type=step.type,
            text=step.text,
            evidence=step.evidence,
            definition=definition.evidence if definition else None,
            moment=actions_before,
            actions=tuple(collected.browser.actions[actions_before:]),
            opaque=collected.unseen_calls > unseen_before,
            keeps_something=collected.things_kept > kept_before,
            table=step.cells or _lines_of_the_text(step),
        )
        return flow, range(checks_before, len(collected.checks))


@lru_cache(maxsize=8)
def _loaded(
    kind: type[Interpreter], modules: tuple[Module, ...], definitions: Definitions, language: str | None
) -> Loaded | None:
    return kind(modules, definitions, language).load_for_others()


def _assignments(scope: ast.Module | ast.ClassDef) -> list[ast.stmt]:
    return [node for node in scope.body if isinstance(node, ast.Assign | ast.AnnAssign)]


def _lines_of_the_text(step: GherkinStep) -> tuple[str, ...]:
    """The doc string comes last in a step's data, so data that ends in a line break has none."""
    if step.data.endswith("\n"):
        return ()
    return tuple(filter(str.strip, step.data.split("\n")))


def text_of(argument: Any) -> str:
    """A Cucumber expression's `{string}` is matched with its quotes, and converted without them."""
    if isinstance(argument.value, str):
        return argument.value
    return argument.original or ""


def _out_of_sight(step: StepFlow) -> StepFlow:
    """A step that only asserts `True` checks nothing, whatever the objects are."""
    if {check.expression for check in step.checks} == {"True"}:
        return step
    return step.changed(opaque=True, checks=tuple(check for check in step.checks if check.flaw is not Flaw.CONSTANT))


def _with_checks(step: StepFlow, checks: list[Check]) -> StepFlow:
    if step.type == "then":
        checks = [_as_text_lookup(check, step) for check in checks]
    # What a step keeps is its check only where it has no other.
    if any(check.kind not in (CheckKind.LOOKUP, CheckKind.RECORD) and not check.flaw for check in checks):
        checks = [check for check in checks if check.kind is not CheckKind.RECORD]
    return step.model_copy(update={"checks": tuple(checks)})


def _as_text_lookup(check: Check, step: StepFlow) -> Check:
    """A lookup that asks for the text that the step expects is a check of that text."""
    if check.kind is not CheckKind.LOOKUP or NEGATION.search(unquoted(step.text).lower()):
        return check
    for text in filter(str.strip, check.literals):
        said = re.search(rf"(?<!\w){re.escape(text)}(?!\w)(.*)", step.text)
        if text in step.table or (said and not SAYS_MORE.search(said[1])):
            return check.model_copy(update={"kind": CheckKind.TEXT_LOOKUP})
    return check
