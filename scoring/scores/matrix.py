"""The matrix sets a project's mutants against its tests. The three mutation scores follow from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from scoring.model.mutants import Mutant
from scoring.model.observations import Difference
from scoring.model.pairs import MutantRun, Standing, Verdict
from scoring.model.values import Value
from scoring.scores.dynamic.checked_text import CheckedText
from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE
from scoring.scores.statistics import wilson_interval
from scoring.scores.verdicts import Tally

DECIDED_BY_ANY = {Verdict.KILLED, Verdict.TIMEOUT, Verdict.INVALID}
THIN_SAMPLE = 0.2


class MutationScore(Value):
    score: float | None
    """It is 100 x killed / (killed + survived), or None for UNKNOWN."""
    interval: tuple[float, float] | None
    """This is the 95% interval, on the same scale."""
    killed: int
    survived: int
    excluded: dict[str, int]
    """It counts the mutants that were left out, by reason."""


def mutation_score(
    counts: Mapping[str, int], killed_as: str, survived_as: str, *, fewest: int = 1, known: bool = True
) -> MutationScore:
    killed = counts.get(killed_as, 0)
    survived = counts.get(survived_as, 0)
    excluded = {str(kind): n for kind, n in sorted(counts.items()) if kind not in (killed_as, survived_as)}
    score = interval = None
    if known and killed + survived >= fewest:
        low, high = wilson_interval(killed, killed + survived)
        score = 100 * killed / (killed + survived)
        interval = (100 * low, 100 * high)
    return MutationScore(score=score, interval=interval, killed=killed, survived=survived, excluded=excluded)


@dataclass(frozen=True)
class Row:
    """A row is a steady test and the mutants that it reaches. None is a pair that has not run yet."""

    brief: str
    pairs: Mapping[str, MutantRun | None]
    checked_text: CheckedText = field(default_factory=CheckedText)
    not_run: frozenset[str] = frozenset()
    """`--quick` has left these mutants out, and they are not among the pairs."""

    def wrong_checked_value(self, pair: MutantRun) -> Difference | None:
        """Returns a difference that is the test's business, in the very text that the test checks."""
        overlooked = list(pair.all_overlooked(self.brief))
        if not pair.changes_fixed_text:  # what a check reads is its business, even if no action has changed it
            overlooked += filter(self.checked_text.is_read, pair.differences)
        return next(filter(self.checked_text.holds, overlooked), None)

    def standing(self, pair: MutantRun) -> Standing:
        standing = pair.standing(self.brief)
        if standing is Standing.OTHER_SURVIVOR and self.wrong_checked_value(pair):
            return Standing.OWN_SURVIVOR
        return standing

    @property
    def tally(self) -> Tally:
        """Unlike the report's, it also counts a mutant that another test finds invalid or endless."""
        pairs = [pair for pair in self.pairs.values() if pair]
        survivors = [pair for pair in pairs if self.standing(pair) is Standing.OWN_SURVIVOR]
        return Tally(
            caught=sum(self.standing(pair) is Standing.KILLED_BY_CHECK for pair in pairs),
            missed=len(survivors),
            missed_in_checked_text=sum(self.wrong_checked_value(pair) is not None for pair in survivors),
        )


@dataclass(frozen=True)
class Matrix:
    mutants: Sequence[Mutant]
    rows: Mapping[str, Row]
    """They are keyed by record key."""
    awaits_rows: bool = False
    """More tests may yet turn out steady, and kill what has survived so far."""
    undelivered: frozenset[str] = frozenset()
    """No test had a chance at these: mutants that no browser got, and seeded faults that never triggered."""
    undeliverable: frozenset[str] = frozenset()
    """These mutants could be delivered only in a way that breaks the tests that reach them."""
    candidates: int = 0
    """The mutants are drawn from so many."""

    @property
    def is_a_thin_sample(self) -> bool:
        return len(self.mutants) < THIN_SAMPLE * self.candidates

    @cached_property
    def columns(self) -> Mapping[str, dict[str, MutantRun | None]]:
        """Returns each mutant's pairs, by record key."""
        columns: dict[str, dict[str, MutantRun | None]] = defaultdict(dict)
        for record_key, row in self.rows.items():
            for mutant_id, pair in row.pairs.items():
                columns[mutant_id][record_key] = pair
        return columns

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """A mutant that no test reaches has survived, provided that some test could have."""
        untested = Verdict.SKIPPED if self.awaits_rows or not self.rows else Verdict.SURVIVED
        verdicts = {}
        for mutant in self.mutants:
            pairs = self.columns[mutant.mutant_id].values()
            is_lost = untested is Verdict.SURVIVED and mutant.mutant_id in self.undelivered
            if mutant.mutant_id in self.undeliverable and not self.awaits_rows:
                is_lost = True
            seen = {pair.verdict if pair else Verdict.SKIPPED for pair in pairs}
            if any(mutant.mutant_id in row.not_run for row in self.rows.values()) and not seen & DECIDED_BY_ANY:
                seen.add(Verdict.SKIPPED)
            seen.add(Verdict.INVALID if is_lost else untested)
            verdicts[mutant.mutant_id] = next(verdict for verdict in Verdict if verdict in seen)
        return verdicts

    @cached_property
    def standings(self) -> dict[str, dict[str, Standing]]:
        """Returns them by record key and mutant id. A mutant that timed out or is invalid counts against no test."""
        excluded = {
            mutant_id: Standing(verdict)
            for mutant_id, verdict in self.verdicts.items()
            if verdict in (Verdict.TIMEOUT, Verdict.INVALID)
        }
        standings = {}
        for record_key, row in self.rows.items():
            standings[record_key] = {
                mutant_id: excluded.get(mutant_id) or row.standing(pair)
                for mutant_id, pair in row.pairs.items()
                if pair
            }
        return standings

    def of_only(self, record_keys: Collection[str]) -> "Matrix":
        return replace(self, rows={key: row for key, row in self.rows.items() if key in record_keys})

    def test_score(self, record_key: str) -> MutationScore:
        return self._score_of_tests([record_key], fewest=FEWEST_MUTANTS_FOR_A_TEST_SCORE)

    def requirement_score(self, record_keys: Iterable[str]) -> MutationScore:
        return self._score_of_tests([key for key in record_keys if key in self.rows], fewest=1)

    def project_score(self) -> MutationScore:
        counts = Counter[str]()
        for mutant, verdict in zip(self.mutants, self.verdicts.values(), strict=True):
            if verdict is Verdict.SURVIVED and mutant.suspected_equivalent:
                counts[Standing.SUSPECTED_EQUIVALENT] += 1
            else:
                counts[verdict] += 1
        return mutation_score(counts, Verdict.KILLED, Verdict.SURVIVED, known=not counts[Verdict.SKIPPED])

    def _score_of_tests(self, record_keys: Sequence[str], *, fewest: int) -> MutationScore:
        seen = defaultdict(set)
        for record_key in record_keys:
            for mutant_id, standing in self.standings[record_key].items():
                seen[mutant_id].add(standing)
        counts = Counter[str]()
        for standings in seen.values():
            first = next(standing for standing in Standing if standing in standings)
            counts[first] += 1
        if left_out := {mutant_id for key in record_keys for mutant_id in self.rows[key].not_run} - seen.keys():
            counts["not_run"] = len(left_out)
        finished = all(all(self.rows[record_key].pairs.values()) for record_key in record_keys)
        return mutation_score(counts, Standing.KILLED_BY_CHECK, Standing.OWN_SURVIVOR, fewest=fewest, known=finished)
