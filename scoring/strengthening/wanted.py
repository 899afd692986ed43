"""An assertion that is worth having, before it has a place in the code."""

from typing import NamedTuple

from scoring.strengthening.changes import Change, Kind, Splice
from scoring.strengthening.phrasing import subject_of
from scoring.strengthening.probes import Answer, Probe
from scoring.strengthening.promises import Pin, Source
from scoring.strengthening.surveyed import Surveyed
from scoring.values import Place


class Wanted(NamedTuple):
    probe: Probe
    moment: int
    named_by: Source | None
    belongs: bool
    """The step at that moment is about the probe's subject."""

    def answer(self, test: Surveyed) -> Answer:
        return self.probe.ask(test.pages[self.moment])

    def change(self, test: Surveyed, place: Place, splices: tuple[Splice, ...], keys: tuple[str, ...]) -> Change:
        subject, answer = subject_of(self.probe), self.answer(test)
        value = repr(list(answer) if isinstance(answer, tuple) else answer)
        pin = Pin(subject=subject, value=value, named_by=self.named_by)
        return Change(Kind.ASSERTION, place, splices, f"No check noticed a wrong {subject}.", keys, (pin,))
