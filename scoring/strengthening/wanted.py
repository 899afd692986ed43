"""Describes an assertion that is worth having, before it has a place in the code."""

from typing import NamedTuple

from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Splice
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.phrasing import subject_of
from scoring.strengthening.promises import Pin, Source
from scoring.strengthening.queries import Answer, Query


class Wanted(NamedTuple):
    query: Query
    moment: int
    named_by: Source | None
    belongs: bool
    """This is true if the step at that moment is about the query's subject."""

    def answer(self, test: InspectedTest) -> Answer:
        return self.query.ask(test.pages[self.moment])

    def change(self, test: InspectedTest, place: Place, splices: tuple[Splice, ...], keys: tuple[str, ...]) -> Change:
        subject = subject_of(self.query)
        answer = self.answer(test)
        value = repr(list(answer) if isinstance(answer, tuple) else answer)
        pin = Pin(subject=subject, value=value, named_by=self.named_by)
        return Change(ChangeKind.ASSERTION, place, splices, f"No check noticed a wrong {subject}.", keys, (pin,))
