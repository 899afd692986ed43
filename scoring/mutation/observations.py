"""What a page did, step by step, and how a mutant's run differs from the unmutated ones.

A fact is a path and a value: `page > body > ul#cart > li:2 > @text` is `Tea`. The last part is a
property and the rest is a place.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from scoring.runs import Step
from scoring.values import Value

SEPARATOR = " > "
# Enough to tell whose business a survivor is and to show why, while a million pairs stay small.
MOST_DIFFERENCES = 12

Facts = dict[str, str | None]


class Observation(Value):
    step: Step
    changes: Facts
    """Since the step before. None is a fact that is gone."""


class Difference(Value):
    step: Step
    """The first step after which this fact differed."""
    fact: str
    original: str | None
    mutated: str | None

    @property
    def follows_an_action(self) -> bool:
        return self.step.type != "given"


class Reference:
    """What the unmutated page does, less whatever differed between two unmutated runs."""

    def __init__(self, first: Sequence[Observation], second: Sequence[Observation]) -> None:
        self._states = list(_states(first))
        self._noisy_facts = {
            fact
            for ours, theirs in zip(self._states, _states(second), strict=False)
            for fact in _differing(ours, theirs)
        }
        ours, theirs = _places(first[: len(second)]), _places(second)
        self._places = _places(first) - (ours - theirs)
        self._unsteady_parents = {place.rpartition(SEPARATOR)[0] for place in ours ^ theirs}

    def differences(self, observations: Sequence[Observation]) -> tuple[Difference, ...]:
        """Those that follow an action come first, and among them text, which reads best."""
        found: dict[str, Difference] = {}
        for observation, original, mutated in zip(observations, self._states, _states(observations), strict=False):
            for fact in _differing(original, mutated):
                if fact not in found and not self._is_noise(fact):
                    found[fact] = Difference(
                        step=observation.step, fact=fact, original=original.get(fact), mutated=mutated.get(fact)
                    )
        ranked = sorted(found.values(), key=lambda d: (not d.follows_an_action, not d.fact.endswith("@text")))
        return tuple(ranked[:MOST_DIFFERENCES])

    def _is_noise(self, fact: str) -> bool:
        # Generated ids give each run places of its own, which no list of noisy facts can foresee.
        unknown = next((place for place in _ancestry(fact) if place not in self._places), None)
        return fact in self._noisy_facts or (
            unknown is not None and unknown.rpartition(SEPARATOR)[0] in self._unsteady_parents
        )


def _states(observations: Sequence[Observation]) -> Iterator[Facts]:
    return accumulate((observation.changes for observation in observations), dict.__or__)


def _differing(ours: Facts, theirs: Facts) -> list[str]:
    return [fact for fact in ours | theirs if ours.get(fact) != theirs.get(fact)]


def _ancestry(fact: str) -> Iterator[str]:
    return accumulate(fact.split(SEPARATOR)[:-1], lambda parent, child: parent + SEPARATOR + child)


def _places(observations: Sequence[Observation]) -> set[str]:
    return {place for observation in observations for fact in observation.changes for place in _ancestry(fact)}
