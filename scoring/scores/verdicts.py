"""A verdict says what a test was shown to be worth. Tests rank by it, and then by the share that they caught."""

from enum import StrEnum
from typing import NamedTuple

from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE, PASSING_MUTATION_SCORE

FEWEST_MUTANTS_FOR_STRONG = 5
MISSES_FOR_A_QUICK_PARTIAL = 2
MISSES_FOR_A_QUICK_BLIND = 8


class TestVerdict(StrEnum):
    """The best comes first."""

    STRONG = "strong"
    PARTIAL = "partial"
    BLIND = "blind"
    NOT_SHOWN = "not_shown"
    FAILING = "failing"

    @property
    def is_proved(self) -> bool:
        return self in (TestVerdict.STRONG, TestVerdict.PARTIAL, TestVerdict.BLIND)


class Tally(NamedTuple):
    """It counts a test's own mutants."""

    caught: int
    missed: int
    missed_in_checked_text: int

    @property
    def verdict(self) -> TestVerdict:
        own = self.caught + self.missed
        if own < FEWEST_MUTANTS_FOR_A_TEST_SCORE:
            return TestVerdict.NOT_SHOWN
        if not self.caught:
            return TestVerdict.BLIND
        catches_enough = 100 * self.caught >= PASSING_MUTATION_SCORE * own
        if catches_enough and own >= FEWEST_MUTANTS_FOR_STRONG and not self.missed_in_checked_text:
            return TestVerdict.STRONG
        return TestVerdict.PARTIAL

    def is_enough(self, pairs_left: int) -> bool:
        """Says whether `--quick` may stop. A test is blind only for want of a catch, so that is never enough."""
        if self.verdict is TestVerdict.STRONG:
            return True
        if self.verdict is TestVerdict.PARTIAL and self.missed >= MISSES_FOR_A_QUICK_PARTIAL:
            return True
        return self._is_settled(pairs_left)

    def _is_settled(self, pairs_left: int) -> bool:
        """Only a partial verdict can be: one more pair could end any other."""
        at_best = self._replace(caught=self.caught + pairs_left)
        return self.verdict is at_best.verdict is TestVerdict.PARTIAL
