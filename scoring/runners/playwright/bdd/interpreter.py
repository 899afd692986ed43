"""Follows what is playwright-bdd's own: hooks, the arguments of steps, their `this`, and steps that are methods."""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from scoring.analysis.flow.abstract import CONTEXT, UNSEEN, Known, Variables, callable_of, depending_on, join, literal
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.interpreter import text_of
from scoring.analysis.flow.library_calls import Arguments
from scoring.analysis.steps.definitions import Definition
from scoring.analysis.steps.gherkin import GherkinStep, Scenario
from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import HOLE
from scoring.runners.playwright.bdd.definitions import AFTER, AFTER_EACH_STEP, HOOKS, ScriptDefinitions
from scoring.runners.playwright.bdd.features import meet
from scoring.runners.playwright.fixtures import FixtureInterpreter
from scoring.runners.playwright.outline import Outline
from scoring.runners.playwright.translation.nodes import REQUESTED

READ_A_TABLE = {"hashes", "raw", "rows", "rows_hash", "transpose"}


class ScenarioInterpreter(FixtureInterpreter):
    def __init__(
        self, outline: Outline, definitions: ScriptDefinitions, scenario: Scenario, tags: Collection[str]
    ) -> None:
        super().__init__(outline, definitions, scenario.language)
        self._world_fixture = definitions.world
        self._hooks = [hook for hook in definitions.hooks if meet(tags, hook.scope)]
        self._table: Known | None = None
        found = {step: definitions.all_for(step, tags) for step in scenario.steps}
        self.bindings = {step: next(iter(matching), None) for step, matching in found.items()}
        self._unfollowed = {step for step, matching in found.items() if len({one.function for one in matching}) != 1}
        """These steps have no definition in sight, or several."""
        if self._unfollowed:
            self._step_functions = ()  # so any of them may have changed a module's variable

    def set_up(self) -> None:
        self.set_up_automatic_fixtures()
        for hook in sorted(self._hooks, key=lambda hook: HOOKS.index(hook.kind)):
            callee, given = self._prepared(hook.script, hook.function)
            if hook.kind in (*AFTER, AFTER_EACH_STEP):
                self.add_cleanup(callee, hook.script, *given)
            else:
                self.invoke(callee, self.from_the_runner(), *given)
        for definition in filter(None, self.bindings.values()):  # all fixtures are set up before the first step
            self._prepared(definition.module, definition.function)

    def run_step(self, step: GherkinStep, definition: Definition, caller: CallFrame) -> None:
        if step in self._unfollowed:
            self.collected.note_unseen_call(caller)
            return
        arguments = [literal(text_of(found)) for found in self.arguments_of(step, definition)]
        if any(f"{{{found.name}}}" in definition.pattern for found in definition.types):  # it may transform them
            arguments = [depending_on(argument, UNSEEN) for argument in arguments]
        self._table = None
        if step.data.endswith("\n"):
            self._table = join(map(literal, step.data.split("\n")))._replace(text=HOLE, many=True)
            arguments.append(self._table)
        elif step.data:
            arguments.append(literal(step.data))
        callee, given = self._prepared(definition.module, definition.function)
        self.invoke(callee, caller, *given, *arguments)

    def call_runner(self, name: str, given: Arguments, frame: CallFrame) -> Known | None:
        if self._table and name in READ_A_TABLE and not given.written and name not in self.symbols.functions:
            return self._table
        return super().call_runner(name, given, frame)

    def fixture(self, name: str) -> Known:
        """A step that is not followed may have put anything into it."""
        value = super().fixture(name)
        if self._unfollowed and value.locator is None:
            self.add_to(value, UNSEEN)
            if value.instance:
                self.make_attributes_unknown(value)
        return self.as_it_is_now(value)

    def _prepared(self, module: Module, function: Function) -> tuple[Known, list[Known]]:
        """Returns a step or a hook as a value, and what it is given before a step's own arguments."""
        if function in self.symbols.class_of:
            return callable_of(module, function), [self._page_object(self.symbols.class_of[function])]
        callee = callable_of(module, function, closure=Variables({"self": self._world}))
        if hasattr(function, REQUESTED):
            return callee, [self.fixtures_for(function)]
        given = [self._world for parameter in function.args.args[:1] if parameter.arg == "this"]  # for its type
        if self._world_fixture is None:
            given.append(UNSEEN)
        return callee, given

    @cached_property
    def _world(self) -> Known:
        """A plain object serves as Behave's context does."""
        if self._world_fixture is None:
            return CONTEXT
        world = super().fixture(self._world_fixture)
        if world.instance:
            return self.fixture(self._world_fixture)
        for name, value in world.entries:
            self.set_field(CONTEXT, name, depending_on(value, UNSEEN) if self._unfollowed else value)
        return CONTEXT

    def _page_object(self, owner: str) -> Known:
        """Of the fixtures of that class or its heirs, it takes the plainest that serves most of the scenario."""
        used = {self.symbols.class_of.get(one.function) for one in self.bindings.values() if one}
        lineages = {name: lineage for name, lineage in self._classes_of_fixtures() if owner in lineage}
        if not lineages:
            return UNSEEN
        best = min(lineages, key=lambda name: (len(used.difference(lineages[name])), len(lineages[name])))
        return self.fixture(best)

    def _classes_of_fixtures(self) -> Iterator[tuple[str, Sequence[str]]]:
        for name, fixtures in self.outline.fixtures.items():
            for node in ast.walk(fixtures[-1].value):
                if isinstance(node, ast.Name) and node.id in self.symbols.classes:
                    yield name, self.symbols.lineage(node.id)
