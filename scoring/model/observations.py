"""Observations say what a page did, step by step, and how a mutant's run differs from the unmutated ones.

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
# Enough to show what a test overlooked, while a million pairs stay small.
MOST_DIFFERENCES = 12

Facts = dict[str, str | None]


class Observation(Value):
    step: Step
    changes: Facts
    """These facts changed since the step before. None stands for a fact that is gone."""


class Sleep(Value):
    """A sleep is one call of `time.sleep` in the step code."""

    place: Place
    steps_done: int
    before: Facts
    """These facts had changed since the last of those steps."""
    during: Facts


class Difference(Value):
    step: Step
    """This is the first step after which this fact differed."""
    fact: str
    original: str | None
    mutated: str | None

    @property
    def follows_an_action(self) -> bool:
        return self.step.type != "given"

    @property
    def names(self) -> tuple[str, ...]:
        """Returns what a requirement might call it: its text, and the nearest named element or storage key."""
        anchored = [part for part in self.fact.split(SEPARATOR)[:-1] if ANCHOR.search(part)]
        nearest = anchored[-1] if anchored else self.fact
        found = [name for match in ANCHOR.findall(nearest) for name in match]
        text = self.original if self.fact.endswith(("@text", "@value")) else None
        return tuple(filter(None, [*found, text]))


class Reference:
    """The reference is what the unmutated page does, less whatever differed between unmutated runs."""

    def __init__(self, first: Sequence[Observation], *others: Sequence[Observation]) -> None:
        """The others may have stopped early."""
        self._states = list(states(first))
        self._places = _places(first)
        self._noisy_facts: set[str] = set()
        self._unsteady_parents: set[str] = set()
        for other in others:
            for our_facts, their_facts in zip(self._states, states(other), strict=False):
                self._noisy_facts.update(differing(our_facts, their_facts))
            unsteady = _places(first[: len(other)]) ^ _places(other)
            self._places -= unsteady
            self._unsteady_parents.update(place.rpartition(SEPARATOR)[0] for place in unsteady)

    def differences(self, observations: Sequence[Observation]) -> tuple[Difference, ...]:
        """Returns some that follow an action, text first, or else one for each name that could make it matter."""
        found: dict[str, Difference] = {}
        for observation, original, mutated in zip(observations, self._states, states(observations), strict=False):
            for fact in differing(original, mutated):
                if fact not in found and not self._is_noise(fact):
                    found[fact] = Difference(
                        step=observation.step, fact=fact, original=original.get(fact), mutated=mutated.get(fact)
                    )
        ranked = sorted(found.values(), key=lambda difference: not difference.fact.endswith("@text"))
        if after_actions := [difference for difference in ranked if difference.follows_an_action]:
            return tuple(after_actions[:MOST_DIFFERENCES])
        return tuple({difference.names: difference for difference in ranked}.values())

    def _is_noise(self, fact: str) -> bool:
        if fact in self._noisy_facts:
            return True
        # Generated ids give each run places of its own, which no list of noisy facts can foresee.
        for place in _ancestry(fact):
            if place not in self._places:
                parent = place.rpartition(SEPARATOR)[0]
                return parent in self._unsteady_parents
        return False


def states(observations: Sequence[Observation]) -> Iterator[Facts]:
    return accumulate((observation.changes for observation in observations), dict.__or__)


def differing(ours: Facts, theirs: Facts) -> list[str]:
    return [fact for fact in ours | theirs if ours.get(fact) != theirs.get(fact)]


def _ancestry(fact: str) -> Iterator[str]:
    return accumulate(fact.split(SEPARATOR)[:-1], lambda parent, child: parent + SEPARATOR + child)


def _places(observations: Sequence[Observation]) -> set[str]:
    return {place for observation in observations for fact in observation.changes for place in _ancestry(fact)}
