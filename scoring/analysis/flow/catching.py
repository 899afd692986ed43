"""Follows the statements that may catch a check's failure: `try` and `with`."""

import ast
from collections.abc import Sequence

from scoring.analysis.flow.abstract import NOTHING, UNSEEN, Known, join
from scoring.analysis.flow.blindness import Handlers, handlers_of, handlers_of_exit, settles_for_less
from scoring.analysis.flow.checking import Checking
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.matchers import EXPECTS_AN_ERROR
from scoring.model.data_flow import CheckKind


class Catching(Checking):
    def try_statement(self, node: ast.Try | ast.TryStar, frame: CallFrame) -> None:
        handlers = handlers_of(node, frame.module)
        outer_condition = frame.condition
        with frame.within(condition=frame.condition, branching=frame.branching or bool(handlers)):
            caught = self._follow_under_handlers(node.body, handlers, frame)
            if frame.postponed is None:
                for handler in node.handlers:
                    self._follow_handler(handler, caught, outer_condition, frame)
            with frame.within(passed=frame.passed | caught.held):
                self.run(node.orelse, frame)
        self.run(node.finalbody, frame)

    def _follow_handler(
        self, handler: ast.ExceptHandler, caught: Known, outer_condition: Known, frame: CallFrame
    ) -> None:
        if handler.name:
            frame.scope.variables[handler.name] = frame.guard if frame.guard.reads else UNSEEN
        condition = frame.condition
        if settles_for_less(handler, frame.module):
            # A weaker assertion in its place does not report the failure that was caught.
            condition = outer_condition
        with frame.within(failed=frame.failed | caught.held, condition=condition):
            self.run(handler.body, frame)

    def with_statement(self, node: ast.With | ast.AsyncWith, frame: CallFrame) -> None:
        item, *others = node.items
        body = node.body
        if others:
            body = [ast.copy_location(ast.With(others, node.body), node)]
        manager = item.context_expr
        if isinstance(manager, ast.Call) and EXPECTS_AN_ERROR.fullmatch(frame.module.called_name(manager)):
            self._expect_an_error(manager, body, frame)
            return
        has_run = False

        def run_body(value: Known, generator: CallFrame) -> None:
            """The body of a `@contextmanager` runs at its `yield`, under its handlers."""
            nonlocal has_run
            if not has_run:
                has_run = True
                with frame.within(catching=generator.catching):
                    self._assign_as_target(item, value, frame)
                    self.run(body, frame)

        if isinstance(manager, ast.Call):
            value = self.call(manager, frame, at_yield=run_body)
        else:
            value = self.value(manager, frame)
        if not has_run:
            self._follow_context_manager(value, item, body, handlers_of(ast.With([item], body), frame.module), frame)

    def _follow_context_manager(
        self, manager: Known, item: ast.withitem, body: Sequence[ast.stmt], handlers: Handlers, frame: CallFrame
    ) -> None:
        entering = self.method_of(manager, "__enter__")
        leaving = self.method_of(manager, "__exit__")
        entered = manager
        if entering:
            entered = self.invoke(entering, frame)
        self._assign_as_target(item, entered, frame)
        if leaving and isinstance(leaving.functions[0].function, ast.FunctionDef):
            handlers = handlers_of_exit(leaving.functions[0].function)
        with frame.within(condition=frame.condition, branching=frame.branching or bool(handlers)):
            caught = self._follow_under_handlers(body, handlers, frame)
        if leaving:
            error = caught if caught.reads else UNSEEN
            self.invoke(leaving, frame, error, error, error)

    def _assign_as_target(self, item: ast.withitem, value: Known, frame: CallFrame) -> None:
        if item.optional_vars:
            self.assign(item.optional_vars, value, frame)

    def _follow_under_handlers(self, body: Sequence[ast.stmt], handlers: Handlers, frame: CallFrame) -> Known:
        """Whatever may raise decides whether the rest runs, so it joins the frame's condition.

        Returns what decides whether a check in the body fails and is caught.
        """
        if not handlers:
            self.run(body, frame)
            return NOTHING
        collected = self.collected
        caught = NOTHING
        goes_on = not all(handler.passes_on for handler in handlers)
        with frame.within(catching=(*frame.catching, handlers), passed=frame.passed):
            for statement in body:
                reads_before = len(collected.browser.reads)
                checks_before = len(collected.checks)
                unseen_before = collected.unseen_calls
                actions_before = len(collected.browser.actions)
                self.run([statement], frame)
                reads = frozenset(collected.browser.reads[reads_before:])
                # A click that is refused says something of the page, as in `try: click(); clicked = True`.
                may_be_refused = goes_on and len(collected.browser.actions) > actions_before
                if not reads and (may_be_refused or collected.unseen_calls > unseen_before):
                    reads = UNSEEN.reads
                caught = join([caught, collected.caught_since(checks_before)])
                frame.passed |= caught.held
                if reads or caught.reads:
                    frame.condition = join([frame.condition, Known(reads), caught])
        return caught

    def _expect_an_error(self, call: ast.Call, body: Sequence[ast.stmt], frame: CallFrame) -> None:
        """`with pytest.raises(...)` is one check of whatever makes its body fail."""
        collected = self.collected
        reads_before = len(collected.browser.reads)
        checks_before = len(collected.checks)
        self.run(body, frame)
        collected.forget_since(checks_before)
        inner = collected.caught_since(checks_before)
        reads = inner.reads.union(collected.browser.reads[reads_before:]) or UNSEEN.reads
        collected.check(CheckKind.ASSERTION, call, Known(reads, inner.literals), frame, "AssertionError")
