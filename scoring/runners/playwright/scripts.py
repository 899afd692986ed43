"""Follows what scripts do otherwise than Python: objects, promises and loops."""

import ast

from scoring.analysis.flow.abstract import (
    NOTHING,
    UNSEEN,
    Known,
    callable_of,
    depending_on,
    made_from,
)
from scoring.analysis.flow.blindness import ANY_EXCEPTION, ExceptHandler
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.interpreter import Interpreter
from scoring.analysis.flow.library_calls import Arguments
from scoring.analysis.flow.statements import Loop, names_set_in
from scoring.model.data_flow import CheckKind, Flaw
from scoring.runners.playwright.translation.nodes import Assertion, Caught, Closure, Derived, Extension

# These are the members of `test` that neither act nor check.
BOOKKEEPING = {"attach", "fixme", "info", "set_timeout", "skip", "slow"}


class ScriptInterpreter(Interpreter):
    @property
    def loader(self) -> "type[Interpreter]":
        return ScriptInterpreter

    def call_runner(self, name: str, given: Arguments, frame: CallFrame) -> Known | None:
        is_the_suites_own = name in self.symbols.functions
        return NOTHING if name in BOOKKEEPING and not is_the_suites_own else None

    def _closure(self, node: Closure, frame: CallFrame) -> Known:
        return callable_of(frame.module, node.function, closure=frame.scope)

    def _extension(self, _node: Extension, _frame: CallFrame) -> Known:
        return UNSEEN

    def _assertion(self, node: Assertion, frame: CallFrame) -> Known:
        self.assertion(node.test, frame)
        return NOTHING

    def _caught(self, node: Caught, frame: CallFrame) -> Known:
        """Whatever may fail in the promise decides which value comes of it."""
        fails_again = any(isinstance(part, ast.Raise | ast.Assert) for part in ast.walk(node.handler))
        first_check = len(self.collected.checks)
        first_read = len(self.collected.browser.reads)
        with frame.within(catching=(*frame.catching, (ExceptHandler(ANY_EXCEPTION, passes_on=fails_again),))):
            value = self.value(node.promise, frame)
        read = Known(frozenset(self.collected.browser.reads[first_read:]) or UNSEEN.reads)
        return made_from(value, self.collected.caught_since(first_check), NOTHING if value.reads else read)

    def lone_expression(self, node: ast.expr, frame: CallFrame) -> None:
        first = len(self.collected.checks)
        super().lone_expression(node, frame)
        if self._gives_a_promise(node):
            self._note_not_awaited(first)

    def assertion(self, test: ast.expr, frame: CallFrame) -> None:
        super().assertion(test, frame)
        if isinstance(test, ast.Call) and self._gives_a_promise(test):
            self._note_not_awaited(len(self.collected.checks) - 1)

    def _never_runs(self, node: ast.expr, frame: CallFrame) -> bool:
        """Unlike a coroutine, a promise runs although nothing awaits it."""
        return False

    def _gives_a_promise(self, node: ast.expr) -> bool:
        """The node has been evaluated. A `forEach` drops the promises of its callback."""
        match node:
            case Assertion(must_be_awaited=must_be_awaited):
                return must_be_awaited
            case Derived(parts=[ast.Call(ast.Name("map"), [Closure(function=ast.AsyncFunctionDef()), _])]):
                return True
            case ast.Call():
                callees = [one for callee in self.collected.callees.get(node, ()) for one in callee.functions]
                return bool(callees) and all(isinstance(one.function, ast.AsyncFunctionDef) for one in callees)
        return False

    def _note_not_awaited(self, first: int) -> None:
        checks = self.collected.checks
        for number in range(first, len(checks)):
            if checks[number].kind is CheckKind.ASSERTION and not checks[number].flaw:
                checks[number] = checks[number].changed(flaw=Flaw.NOT_AWAITED)

    def may_skip(self, node: ast.If | Loop, decider: Known, frame: CallFrame) -> bool:
        """A loop over what is out of sight is mostly one over the suite's own data."""
        if isinstance(node, ast.For) and decider.reads == UNSEEN.reads:
            return frame.skippable
        return super().may_skip(node, decider, frame)

    def _run_while(self, node: Loop, frame: CallFrame) -> None:
        """What the loop counts also depends on its last look, which follows its actions."""
        super()._run_while(node, frame)
        assert isinstance(node, ast.While)
        last_look = self.value(node.test, frame)
        variables = frame.scope.variables
        for name in names_set_in(node) & variables.keys():
            variables[name] = depending_on(variables[name], last_look)

    def _attribute_of_any_value(self, node: ast.Attribute, owner: Known, frame: CallFrame) -> Known:
        return dict(owner.entries).get(node.attr) or super()._attribute_of_any_value(node, owner, frame)

    def _method_called(self, function: ast.Attribute, owner: Known, frame: CallFrame) -> Known | None:
        if owner.locator is not None and not (owner.instance or owner.entries):
            return None  # a page object may have a method of the same name
        member = dict(owner.entries).get(function.attr)
        return member if member and member.functions else super()._method_called(function, owner, frame)
