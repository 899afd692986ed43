"""Holds what the interpreter has collected.

A check whose failure is caught is *held*. Every value that the catch decides carries the check's number, and a later
check of such a value *releases* it: that is how soft assertions and retries fail. One that is still held when the
scenario ends was swallowed.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from scoring.analysis.flow.abstract import UNSEEN, Known, depending_on, join
from scoring.analysis.flow.blindness import is_caught
from scoring.analysis.flow.frames import CallFrame
from scoring.analysis.flow.wrappers import AnyBrowser
from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import Check, CheckKind, Flaw, Source
from scoring.model.reviews import Evidence


class FixedSleep(NamedTuple):
    evidence: Evidence
    pauses_before: int


@dataclass
class Collected:
    browser: AnyBrowser = field(default_factory=AnyBrowser)
    checks: list[Check] = field(default_factory=list)
    calls: dict[ast.Call, tuple[str, Module]] = field(default_factory=dict)
    """This has every call that the scenario may come to, with its dotted name."""
    callees: dict[ast.Call, list[Known]] = field(default_factory=dict)
    """This has what each call called, each time that it was followed. A library's function is unseen."""
    functions: dict[Function, Module] = field(default_factory=dict)
    """These are the project's functions that the scenario may come to."""
    locators: list[str] = field(default_factory=list)
    sleeps: list[FixedSleep] = field(default_factory=list)
    """The sleeps of a loop that polls are left out."""
    unseen_calls: int = 0
    things_kept: int = 0
    """This counts how often something was stored where a later step can read it."""
    _held: dict[int, frozenset[int]] = field(default_factory=dict)
    """This maps each held check to those that are released with it."""
    _released: set[int] = field(default_factory=set)
    _lost: set[int] = field(default_factory=set)
    _needed_pauses: set[int] = field(default_factory=set)

    @property
    def fixed_sleeps(self) -> list[Evidence]:
        """Returns each place once. No wait could replace a sleep that lets time pass between two readings."""
        fixed = [sleep.evidence for sleep in self.sleeps if sleep.pauses_before not in self._needed_pauses]
        return list(dict.fromkeys(fixed))

    def note_unseen_call(self, frame: CallFrame, given: Known = UNSEEN) -> None:
        """Such code may act, take time, check, or report a failure that it is told of."""
        self.unseen_calls += 1
        self.browser.note_unseen_call()
        self._lost |= given.held | frame.failed

    def failure(self, kind: CheckKind, node: ast.expr | ast.stmt, frame: CallFrame, raises: str) -> None:
        """Code that fails whenever it is reached checks whatever leads there."""
        with frame.within(skippable=False):
            self.check(kind, node, frame.guard if frame.guard.reads else UNSEEN, frame, raises)

    def check(
        self,
        kind: CheckKind,
        node: ast.expr | ast.stmt,
        value: Known,
        frame: CallFrame,
        *raises: str,
        flaw: Flaw | None = None,
        denies: str | None = None,
        compares_with_itself: bool = False,
    ) -> None:
        if kind is CheckKind.LOOKUP:  # it compares only what its locator holds
            value = depending_on(value, Known(frame.guard.reads))
        elif frame.guard.reads:
            value = depending_on(value, frame.guard)
        if flaw is None and not value.reads:
            flaw = Flaw.CONSTANT
        reported = frozenset[int]()
        spanned = set[int]()
        if flaw is None and kind is not CheckKind.LOOKUP:
            reported = value.held - frame.passed
            spanned = _pauses_between_readings(value)
        if kind is CheckKind.RECORD or (flaw is None and is_caught(raises, frame.catching)):
            self._held[len(self.checks)] = reported
        else:
            self._release(reported)
        self._needed_pauses |= spanned
        evidence = frame.module.evidence(node)
        expression = evidence.quote or ""
        if kind is CheckKind.ASSERTION:
            expression = frame.module.code_of(node)[:200]
        self.checks.append(
            Check(
                kind=kind,
                expression=expression,
                evidence=evidence,
                reads=tuple(sorted(value.reads)),
                literals=tuple(sorted(text[:300] for text in value.literals)),
                flaw=flaw,
                skippable=frame.skippable,
                loose=value.loose,
                denies=denies,
                spans_a_pause=bool(spanned),
                compares_with_itself=compares_with_itself,
            )
        )

    def check_not_empty(self, node: ast.expr, collection: Known, frame: CallFrame) -> None:
        """Asserting a collection shows that something was found, and no more."""
        presence = frozenset(read._replace(aspect="count") for read in collection.reads)
        self.check(CheckKind.LOOKUP, node, Known(presence), frame, "AssertionError")

    def record(self, node: ast.expr, value: Known, frame: CallFrame) -> Known:
        """A Then step may keep what it saw for a later check. Returns the value, marked so that one releases it."""
        self.things_kept += 1
        if frame.step_type != "then" or not value.reads or value.locator is not None or value.instance:
            return value
        self.check(CheckKind.RECORD, node, value, frame)
        return value._replace(held=value.held | {len(self.checks) - 1})

    def is_held(self, number: int) -> bool:
        return number in self._held

    def may_fail_since(self, first: int) -> bool:
        """Returns whether any check from this number on can fail the test."""
        return any(not check.flaw and not self.is_held(n) for n, check in enumerate(self.checks[first:], first))

    def caught_since(self, first: int) -> Known:
        """Returns what decides whether the held checks from this number on fail."""
        return join(
            Known(frozenset(check.reads), frozenset(check.literals), held=frozenset({number}))
            for number, check in enumerate(self.checks[first:], first)
            if self.is_held(number) and check.kind is not CheckKind.RECORD
        )

    def forget_since(self, first: int) -> None:
        """The checks from this number on are expected to fail, so they are none of the test's own."""
        for number in range(first, len(self.checks)):
            self._held[number] = frozenset()
            self._lost.add(number)

    def settled(self, numbers: Iterable[int]) -> list[Check]:
        """Returns these checks as they stand once the scenario has ended."""
        found = []
        for number in numbers:
            check = self.checks[number]
            if not self.is_held(number):
                found.append(check)
            elif number in self._released:
                found.append(check.model_copy(update={"skippable": False}))
            # Catching a wait or a lookup is the usual way to ask whether something is absent.
            elif _is_more_than_a_wait(check) and number not in self._lost:
                found.append(check.model_copy(update={"flaw": Flaw.SWALLOWED}))
        return list(dict.fromkeys(found))

    def _release(self, numbers: frozenset[int]) -> None:
        waiting = list(numbers)
        while waiting:
            number = waiting.pop()
            if number not in self._released:
                self._released.add(number)
                waiting += self._held.get(number, ())


def _is_more_than_a_wait(check: Check) -> bool:
    awaits_an_event = any(read.source is Source.EVENT_PAYLOAD and read.aspect == "presence" for read in check.reads)
    return check.kind in (CheckKind.ASSERTION, CheckKind.RAISE) and not awaits_an_event


def _pauses_between_readings(value: Known) -> set[int]:
    """Returns the pauses that lie between two readings of one thing, with no action between them."""
    found: set[int] = set()
    for (read, earlier), (other, later) in pairwise(sorted(value.timings)):
        if read == other and read.aspect != "presence":
            found.update(range(earlier, later))
    return found
