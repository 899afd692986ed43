"""Describes an assertion that is worth having, before it has a place in the code."""

from collections.abc import Sequence
from typing import NamedTuple

from scoring.model.values import Place
from scoring.strengthening.changes import Aim, Change, ChangeKind, Splice
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.queries import Answer, Query
from scoring.strengthening.phrasing import subject_of
from scoring.strengthening.promises import Pin, Source


class Wanted(NamedTuple):
    query: Query
    moment: int
    named_by: Source | None
    belongs: bool
    """This is true if the step at that moment is about the query's subject."""
    kills: frozenset[str]
    """The inspections show that it would kill these survivors."""
    follows_another: bool = False
    """An assertion that is added above it waits for the result of the same action."""

    def must_wait(self, test: InspectedTest) -> bool:
        return test.may_lag(self.moment) and not self.follows_another

    def answer(self, test: InspectedTest) -> Answer:
        return self.query.ask(test.pages[self.moment])

    def holds_in(self, test: InspectedTest, moment: int) -> bool:
        """Tells whether a test that shares the code has an answer there that is fit to assert."""
        answer = self.query.ask(test.pages[moment])
        if answer is None or not test.is_steady(self.query, moment):
            return False
        said = test.said_at(moment)
        return not test.promises.contradiction(self.query, answer, said, midway=not said)

    def is_alike_in(self, test: InspectedTest, uses: Sequence[tuple[InspectedTest, int]]) -> bool:
        answer = self.answer(test)
        return all(self.query.ask(each.pages[at]) == answer and self.holds_in(each, at) for each, at in uses)

    def change(
        self,
        test: InspectedTest,
        place: Place,
        splices: tuple[Splice, ...],
        keys: tuple[str, ...],
        *,
        is_a_tightening: bool = False,
    ) -> Change:
        subject = subject_of(self.query)
        pin = pin_of(self.query, self.answer(test), self.named_by)
        reason = (
            f"This check let a wrong {subject} pass." if is_a_tightening else f"No check noticed a wrong {subject}."
        )
        return Change(ChangeKind.ASSERTION, place, splices, reason, keys, (pin,), Aim(test.test.record_key, self.kills))


def pin_of(query: Query, answer: Answer, named_by: Source | None) -> Pin:
    value = repr(list(answer) if isinstance(answer, tuple) else answer)
    return Pin(subject=subject_of(query), value=value, named_by=named_by)
