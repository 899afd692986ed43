"""Observations say what a page did, step by step. `reference.py` compares a mutant's with the unmutated ones.

A fact is a path and a value: `page > body > ul#cart > li:2 > @text` is `Tea`. The last part is a
property and the rest is a place.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from scoring.model.runs import Step
from scoring.model.values import Place, Value

SEPARATOR = " > "
ANCHOR = re.compile(r"#([^\s\[]+)|\[[\w-]+=([^\]]+)\]|Storage > (.+) > @value")

Facts = dict[str, str | None]


class Observation(Value):
    step: Step
    changes: Facts
    """These facts changed since the step before. None stands for a fact that is gone."""
    is_settled: bool = True
    """No request was in flight, and no answer was on its way into the page."""
    before_action: Facts | None = None
    """It is set on the step that ends the set-up. These facts changed as the page settled, before that step began."""


class Sleep(Value):
    """A sleep is one call of `time.sleep` in the test's code, or of Playwright's `wait_for_timeout`."""

    place: Place | None
    """Playwright does not tell it."""
    steps_done: int
    before: Facts
    """These facts had changed since the last of those steps."""
    during: Facts


class Difference(Value):
    step: Step
    """This is the first step after which the fact differed, or the first that made it differ by what it did."""
    fact: str
    original: str | None
    mutated: str | None
    is_of_an_action: bool | None = None
    """It is None in the logs of release 0.1, where the step's type decides."""
    lines: tuple[int, ...] | None = None
    """The steps on these lines met the fact with these two values. Release 0.1 did not say."""

    @property
    def follows_an_action(self) -> bool:
        if self.is_of_an_action is None:
            return self.step.type != "given"
        return self.is_of_an_action

    @property
    def is_of_text(self) -> bool:
        return self.fact.endswith(("@text", "@value")) and f"{SEPARATOR}html{SEPARATOR}" in self.fact

    @property
    def names(self) -> tuple[str, ...]:
        """Returns what a requirement might call it: its text, and the nearest named element or storage key."""
        anchored = [part for part in self.fact.split(SEPARATOR)[:-1] if ANCHOR.search(part)]
        nearest = anchored[-1] if anchored else self.fact
        found = [name for match in ANCHOR.findall(nearest) for name in match]
        text = self.original if self.fact.endswith(("@text", "@value")) else None
        return tuple(filter(None, [*found, text]))


def states(observations: Sequence[Observation]) -> Iterator[Facts]:
    return accumulate((observation.changes for observation in observations), dict.__or__)


def differing(ours: Facts, theirs: Facts) -> list[str]:
    return [fact for fact in ours | theirs if ours.get(fact) != theirs.get(fact)]
