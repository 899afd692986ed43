"""Follows the statements that may be a check: `assert`, `raise`, and an expression that stands alone."""

import ast
import re

from scoring.analysis.flow.abstract import NOTHING, Known, join
from scoring.analysis.flow.blindness import always_false, is_a_question
from scoring.analysis.flow.calls import Calls
from scoring.analysis.flow.foregone import Origins, is_foregone, only_shows_an_element
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.truth import flaw_by_shape, widest_alternative, without_bare_values
from scoring.model.data_flow import HOLE, CheckKind, Flaw, Source

WAIT_ARGUMENT = re.compile(r"wait|timeout")
MUST_BE_AWAITED = re.compile(r"(not_)?to_\w+|is_(visible|hidden|checked|(en|dis)abled|editable)")


class Checking(Calls):
    def assertion(self, test: ast.expr, frame: CallFrame) -> None:
        if always_false(test):
            self.collected.failure(CheckKind.ASSERTION, test, frame, "AssertionError")
            return
        first = len(self.collected.checks)
        value = self._asserted(test, frame)
        if self._compares_with_a_function(test):
            self.collected.failure(CheckKind.ASSERTION, test, frame, "AssertionError")
            return
        flaw = flaw_by_shape(test, frame, self.symbols, is_an_element=value.locator not in (None, ""))
        origins = Origins(frame, self.collected)
        if not value.reads:
            flaw = Flaw.CONSTANT
        elif flaw is None and self._asserts_a_locator(test, value):
            flaw = Flaw.LOCATOR
        elif _is_never_awaited(test, frame) and is_a_question(test, frame.module):
            flaw = Flaw.NOT_AWAITED
        elif flaw is None and only_shows_an_element(test, value, origins):
            return  # the lookup is all that can fail, and it is noted already
        elif flaw is None and is_foregone(test, value, origins):
            if self.collected.may_fail_since(first):
                return  # a lookup within the assertion can fail, and it is noted already
            flaw = Flaw.CONSTANT
        elif flaw is Flaw.LIST_OF_ANSWERS:
            self.collected.check_not_empty(test, value, frame)
        with frame.within(skippable=frame.skippable or frame.may_have_left):
            self.collected.check(
                CheckKind.ASSERTION,
                test,
                value,
                frame,
                "AssertionError",
                flaw=flaw,
                denies=self._denied_by(test),
                compares_with_itself=self._compares_with_itself(test),
            )

    def raising(self, node: ast.Raise, frame: CallFrame) -> None:
        if node.exc is None:
            return
        raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        kept = frame.variable(raised.id) if isinstance(raised, ast.Name) else None
        if kept:
            name = "AssertionError"
            condition = join([frame.condition, kept])
        else:
            name = frame.module.dotted_name(raised).rpartition(".")[2]
            condition = frame.condition
        with frame.within(condition=condition):
            if frame.guard.reads or not frame.branching:
                self.collected.failure(CheckKind.RAISE, node, frame, name)

    def lone_expression(self, node: ast.expr, frame: CallFrame) -> None:
        """An answer that nothing looks at is a check that cannot fail, unless getting it checks or waits."""
        if self._never_runs(node, frame):
            return
        first = len(self.collected.checks)
        value = self.value(node, frame)
        if value.fluent and _is_never_awaited(node, frame) and len(self.collected.checks) > first:
            self.collected.checks[-1] = self.collected.checks[-1].changed(flaw=Flaw.NOT_AWAITED)
            return
        prepares = frame.step_type in ("given", "when")
        for number, check in enumerate(self.collected.checks[first:], first):
            can_fail = check.kind is not CheckKind.LOOKUP and not self.collected.is_held(number)
            if can_fail or (prepares and check.kind is CheckKind.WAIT):
                return
        if value.fluent:
            if not any(check.kind is CheckKind.ASSERTION for check in self.collected.checks[first:]):
                self.collected.check(CheckKind.ASSERTION, node, value, frame, flaw=Flaw.UNFINISHED)
        elif is_a_question(node, frame.module) and not (prepares and _has_time_to_wait(node)):
            self.collected.check(CheckKind.ASSERTION, node, value._replace(held=frozenset()), frame, flaw=Flaw.DROPPED)

    def _asserted(self, test: ast.expr, frame: CallFrame) -> Known:
        """Returns the part of the value that decides whether the assertion holds."""
        value = self.value(without_bare_values(test, frame), frame)
        widest = widest_alternative(test)
        if widest is not None:
            return self.value(widest, frame)
        if isinstance(test, ast.Call) and frame.module.called_name(test) == "find":
            # Of a text, it gives -1 for "not found", which is true.
            return value._replace(loose=all(read.aspect in ("text", "value") for read in value.reads))
        return value

    def _asserts_a_locator(self, test: ast.expr, value: Known) -> bool:
        """`is not None` holds for a locator too."""
        sides = self._sides(test)
        if sides is None:
            return value.is_lazy
        sign, left, right = sides
        return left.is_lazy and right is NOTHING and isinstance(sign, ast.IsNot | ast.NotEq)

    def _never_runs(self, node: ast.expr, frame: CallFrame) -> bool:
        """A generator that nothing reads, and a coroutine that nothing awaits, do nothing."""
        if isinstance(node, ast.GeneratorExp):
            return True
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
            return False
        callee = self.read_name(node.func.id, frame)
        if not callee.functions or callee.is_unknown:
            return False
        return all(isinstance(one.function, ast.AsyncFunctionDef) and not one.decorators for one in callee.functions)

    def _sides(self, node: ast.expr) -> tuple[ast.cmpop, Known, Known] | None:
        """Returns the sign and the two sides, if the node is the plain comparison that was just evaluated."""
        if self.last_comparison is None:
            return None
        comparison, left, right = self.last_comparison
        if comparison is not node or len(comparison.ops) > 1:
            return None
        return comparison.ops[0], left, right

    def _denied_by(self, test: ast.expr) -> str | None:
        denying: tuple[type[ast.cmpop], ...] = (ast.NotEq, ast.NotIn)
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test = test.operand
            denying = (ast.Eq, ast.In)
        sides = self._sides(test)
        if sides is None:
            return None
        sign, left, right = sides
        if not isinstance(sign, denying):
            return None
        if left.reads:
            reading = left
            fixed = right
        else:
            reading = right
            fixed = left
        # A list of what is missing or wrong was made by an earlier comparison with that text.
        if fixed.reads or HOLE in fixed.text or fixed.text in reading.literals:
            return None
        return fixed.text

    def _compares_with_a_function(self, test: ast.expr) -> bool:
        """A method that is never called equals nothing that a page shows, so the assertion always fails."""
        sides = self._sides(test)
        if sides is None:
            return False
        sign, left, right = sides
        return isinstance(sign, ast.Eq) and bool(left.functions) != bool(right.functions)

    def _compares_with_itself(self, test: ast.expr) -> bool:
        sides = self._sides(test)
        if sides is None:
            return False
        sign, left, right = sides
        if not isinstance(sign, ast.Eq) or left.reads != right.reads or len(left.reads) != 1:
            return False
        if len(left.timings | right.timings) > 1:
            return False
        [read] = left.reads
        return read.source is Source.PAGE and self.collected.browser.is_one_element(read.locator)


def _is_never_awaited(node: ast.expr, frame: CallFrame) -> bool:
    """Says whether it is a bare call of a question or a matcher of Playwright's asynchronous API."""
    if not (frame.active and isinstance(frame.active[-1], ast.AsyncFunctionDef) and isinstance(node, ast.Call)):
        return False
    libraries = {".".join(dotted.split(".")[:2]) for dotted in frame.module.imports.values()}
    is_asynchronous = "playwright.async_api" in libraries and "playwright.sync_api" not in libraries
    return is_asynchronous and bool(MUST_BE_AWAITED.fullmatch(frame.module.called_name(node)))


def _has_time_to_wait(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and any(WAIT_ARGUMENT.search(keyword.arg or "") for keyword in node.keywords)
