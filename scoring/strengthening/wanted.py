"""An assertion that is worth having, before it has a place in the code."""

from typing import NamedTuple

from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Splice
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.phrasing import subject_of
from scoring.strengthening.promises import Pin, Source
from scoring.strengthening.queries import Answer, Probe


class Wanted(NamedTuple):
    probe: Probe
    moment: int
    named_by: Source | None
    belongs: bool
    """The step at that moment is about the probe's subject."""

    def answer(self, test: InspectedTest) -> Answer:
        return self.probe.ask(test.pages[self.moment])

    def change(self, test: InspectedTest, place: Place, splices: tuple[Splice, ...], keys: tuple[str, ...]) -> Change:
        subject, answer = subject_of(self.probe), self.answer(test)
        value = repr(list(answer) if isinstance(answer, tuple) else answer)
        pin = Pin(subject=subject, value=value, named_by=self.named_by)
        return Change(ChangeKind.ASSERTION, place, splices, f"No check noticed a wrong {subject}.", keys, (pin,))
