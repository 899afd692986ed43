"""An ordered list of rules says what became of one test between two runs."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from scoring.comparing.baseline import TestSnapshot
from scoring.model.gates import Gate
from scoring.scores.statistics import SIGNIFICANT, fisher_exact
from scoring.scores.verdicts import TestVerdict

# These follow from runs, which are compared directly.
GATES_OF_RUNS = {Gate.BASELINE_TEST_FAILED, Gate.BASELINE_TEST_TIMEOUT, Gate.MUTATION_SCORE_ZERO, Gate.FLAKY_RUNTIME}


class Trend(StrEnum):
    REGRESSED = "regressed"
    IMPROVED = "improved"
    FLAKY = "flaky"
    NEW = "new"
    REMOVED = "removed"
    NOT_COMPARABLE = "not_comparable"
    UNCHANGED = "unchanged"


Rates = tuple[tuple[int, int], tuple[int, int]]
"""Rates are the successes and trials, before and after."""


class Ruling(NamedTuple):
    change: Trend
    rule: str
    detail: str
    rates: Rates | None = None
    follows_from: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pair:
    base: TestSnapshot
    head: TestSnapshot
    shared_mutants: Mapping[str, str]
    still_caught: Container[str]
    """Some test of the later run catches these mutants."""
    has_one_judge: bool
    has_all_mutants: bool = False
    """The later run had every mutant, and the earlier one had those too."""
    is_on_another_version: bool = False

    @property
    def was_edited(self) -> bool:
        return self.base.content_digest != self.head.content_digest

    @property
    def pass_rates(self) -> Rates | None:
        if not self.base.attempts or not self.head.attempts:
            return None
        return (self.base.passes, self.base.attempts), (self.head.passes, self.head.attempts)

    @cached_property
    def kill_rates(self) -> Rates | None:
        """Returns the rates over the shared mutants that count for the test in either run."""
        if self.base.caught is None or self.head.caught is None:
            return None
        counted = len(self._shared(f"{self.base.caught} {self.base.missed} {self.head.caught} {self.head.missed}"))
        if not counted:
            return None
        before = len(self._shared(self.base.caught))
        after = len(self._shared(self.head.caught))
        return (before, counted), (after, counted)

    @property
    def lost(self) -> list[str]:
        return sorted(self._shared(self.base.caught) - self._shared(self.head.caught))

    @property
    def difference(self) -> float | None:
        """Returns the change, from -1 to 1.

        It is taken from the first of these that both runs have and that could move: passes, kills, reviews.
        """
        if self.pass_rates and _rise(self.pass_rates):
            return _rise(self.pass_rates)
        if self.kill_rates:
            return _rise(self.kill_rates)
        if self.has_one_judge and self.base.basic_score is not None and self.head.basic_score is not None:
            return (self.head.basic_score - self.base.basic_score) / 100
        return 0 if self.pass_rates else None

    def _shared(self, ids: str | None) -> set[str]:
        not_run = f"{self.base.not_run} {self.head.not_run}".split()
        return (set((ids or "").split()) & self.shared_mutants.keys()).difference(not_run)


def ruling_of(pair: Pair) -> Ruling:
    """No other ruling hides a regression."""
    rulings = [ruling for rule in (_passing, _catching, _not_comparable, _reviews, _checking) for ruling in rule(pair)]
    for ruling in rulings:
        if ruling.change is Trend.REGRESSED:
            return ruling._replace(follows_from=tuple(_causes(pair, ruling)))
    if rulings:
        return rulings[0]
    return Ruling(Trend.UNCHANGED, "unchanged", "")


def _causes(pair: Pair, regression: Ruling) -> Iterator[str]:
    if regression.rule == "catches_less" and pair.head.checks < pair.base.checks:
        yield "fewer_checks"
    if regression.rule == "now_fails" and pair.head.verdict is TestVerdict.NOT_SHOWN:
        yield "lost_kills"


def _passing(pair: Pair) -> Iterator[Ruling]:
    rates = pair.pass_rates
    if rates is None:
        return
    is_steady = all(passes in (0, attempts) for passes, attempts in rates)
    if _rise(rates) and (is_steady or fisher_exact(*rates) < SIGNIFICANT):
        if _rise(rates) < 0:
            detail = f"It passed, and now {_how_it_ends(pair.head)}."
            if pair.is_on_another_version and not pair.was_edited:
                detail += " It was not edited, but the application has changed."
            yield Ruling(Trend.REGRESSED, "now_fails", detail, rates)
        else:
            yield Ruling(Trend.IMPROVED, "now_passes", "It failed, and now passes.", rates)
    elif not is_steady and pair.was_edited and pair.base.passes == pair.base.attempts:
        yield Ruling(Trend.REGRESSED, "now_flaky", "It always passed, and now does only some of the time.", rates)
    elif not is_steady:
        yield Ruling(Trend.FLAKY, "flaky", "It passes only some of the time.", rates)
    elif pair.shared_mutants and (pair.base.caught is None) != (pair.head.caught is None):
        yield Ruling(Trend.FLAKY, "flaky", "In one run it did not pass steadily enough to face mutants.")


def _how_it_ends(test: TestSnapshot) -> str:
    """A snapshot does not record a skip."""
    if test.verdict is TestVerdict.FAILING or test.score is not None:
        return "fails"
    return "fails or is skipped"


def _catching(pair: Pair) -> Iterator[Ruling]:
    """The same test catches more or less only by chance, or because the application changed."""
    if pair.was_edited and pair.base.caught and (pair.head.caught is None or not pair.shared_mutants):
        yield Ruling(
            Trend.REGRESSED, "kills_not_shown", "It was edited, and faced none of the mutants that it caught before."
        )
    rates = pair.kill_rates
    if rates is None or not (_rise(rates) or pair.lost):
        return
    if not pair.was_edited and fisher_exact(*rates) >= SIGNIFICANT:
        yield Ruling(Trend.FLAKY, "kills_vary", "It was not edited, yet catches other faults than before.", rates)
        return
    lost = pair.lost
    if _rise(rates) >= 0:
        lost = [mutant_id for mutant_id in lost if mutant_id not in pair.still_caught]
    if lost:
        detail = f"It misses {len(lost)} of the faults that it caught, such as {pair.shared_mutants[lost[0]]}."
        yield Ruling(Trend.REGRESSED, "catches_less", detail, rates)
    elif _rise(rates):
        yield Ruling(Trend.IMPROVED, "catches_more", "It catches more faults.", rates)


def _not_comparable(pair: Pair) -> Iterator[Ruling]:
    if not pair.has_one_judge:
        yield Ruling(Trend.NOT_COMPARABLE, "another_judge", "Another judge reviewed it.")
    elif bool(pair.base.attempts) != bool(pair.head.attempts):
        yield Ruling(Trend.NOT_COMPARABLE, "not_run", "Only one of the two runs ran it.")


def _reviews(pair: Pair) -> Iterator[Ruling]:
    """A score counts only where there are no kill rates."""
    if not (pair.was_edited and pair.has_one_judge):
        return
    before = set(pair.base.gates) - GATES_OF_RUNS
    after = set(pair.head.gates) - GATES_OF_RUNS
    if after - before:
        yield Ruling(Trend.REGRESSED, "new_gate", f"It now raises {', '.join(sorted(after - before))}.")
    elif before - after:
        yield Ruling(Trend.IMPROVED, "gate_lifted", f"It no longer raises {', '.join(sorted(before - after))}.")
    elif pair.kill_rates is None and pair.difference:
        detail = f"Its Basic score moved by {100 * pair.difference:+.1f}."
        if pair.difference < 0:
            yield Ruling(Trend.REGRESSED, "scores_less", detail)
        else:
            yield Ruling(Trend.IMPROVED, "scores_more", detail)


def _checking(pair: Pair) -> Iterator[Ruling]:
    """Only all of a test's mutants can show that a check was worth nothing."""
    before = pair.base.checks
    after = pair.head.checks
    if not pair.was_edited or after >= before:
        return
    faced_all = pair.has_all_mutants and not (pair.base.not_run or pair.head.not_run)
    still_kills = pair.kill_rates is not None and pair.kill_rates[1][0] > 0
    detail = f"Its checks went from {before} to {after}"
    if not faced_all:
        yield Ruling(Trend.REGRESSED, "fewer_checks", f"{detail}, and it did not face all its mutants in both runs.")
    elif pair.lost or not still_kills:
        yield Ruling(Trend.REGRESSED, "fewer_checks", f"{detail}.")


def _rise(rates: Rates) -> float:
    (successes_before, trials_before), (successes_after, trials_after) = rates
    return successes_after / trials_after - successes_before / trials_before
