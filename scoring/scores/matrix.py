"""A project's mutants against its tests, and the three mutation scores that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from scoring.model.mutants import Mutant
from scoring.model.pairs import MutantRun, Standing, Verdict
from scoring.model.values import Value
from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE
from scoring.scores.statistics import wilson_interval


class MutationScore(Value):
    score: float | None
    """100 x killed / (killed + survived), or None for UNKNOWN."""
    interval: tuple[float, float] | None
    """95%, on the same scale."""
    killed: int
    survived: int
    excluded: dict[str, int]
    """How many mutants were left out, by reason."""


def mutation_score(
    counts: Mapping[str, int], killed_as: str, survived_as: str, *, fewest: int = 1, known: bool = True
) -> MutationScore:
    killed, survived = counts.get(killed_as, 0), counts.get(survived_as, 0)
    excluded = {str(kind): n for kind, n in sorted(counts.items()) if kind not in (killed_as, survived_as)}
    score = interval = None
    if known and killed + survived >= fewest:
        low, high = wilson_interval(killed, killed + survived)
        score, interval = 100 * killed / (killed + survived), (100 * low, 100 * high)
    return MutationScore(score=score, interval=interval, killed=killed, survived=survived, excluded=excluded)


@dataclass(frozen=True)
class Row:
    """A steady test and the mutants that it reaches. None is a pair that has not run yet."""

    brief: str
    pairs: Mapping[str, MutantRun | None]


@dataclass(frozen=True)
class Matrix:
    mutants: Sequence[Mutant]
    rows: Mapping[str, Row]
    """By record key."""
    awaits_rows: bool = False
    """More tests may yet turn out steady, and kill what has survived so far."""
    undelivered: frozenset[str] = frozenset()
    """Mutants that no browser got, and seeded faults that never triggered. No test had a chance at those."""
    undeliverable: frozenset[str] = frozenset()
    """Mutants that could be delivered only in a way that breaks the tests that reach them."""

    @cached_property
    def columns(self) -> Mapping[str, dict[str, MutantRun | None]]:
        """Each mutant's pairs, by record key."""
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
            seen = {
                Verdict.INVALID if is_lost else untested,
                *(pair.verdict if pair else Verdict.SKIPPED for pair in pairs),
            }
            verdicts[mutant.mutant_id] = next(verdict for verdict in Verdict if verdict in seen)
        return verdicts

    @cached_property
    def standings(self) -> dict[str, dict[str, Standing]]:
        """By record key and mutant id. A mutant that timed out or is invalid counts against no test."""
        spoiled = {m: Standing(v) for m, v in self.verdicts.items() if v in (Verdict.TIMEOUT, Verdict.INVALID)}
        return {
            record_key: {m: spoiled.get(m) or pair.standing(row.brief) for m, pair in row.pairs.items() if pair}
            for record_key, row in self.rows.items()
        }

    def test_score(self, record_key: str) -> MutationScore:
        return self._score_of_tests([record_key], fewest=FEWEST_MUTANTS_FOR_A_TEST_SCORE)

    def requirement_score(self, record_keys: Iterable[str]) -> MutationScore:
        return self._score_of_tests([key for key in record_keys if key in self.rows], fewest=1)

    def project_score(self) -> MutationScore:
        counts = Counter(
            Standing.SUSPECTED_EQUIVALENT if verdict is Verdict.SURVIVED and mutant.suspected_equivalent else verdict
            for mutant, verdict in zip(self.mutants, self.verdicts.values(), strict=True)
        )
        return mutation_score(
            {str(kind): n for kind, n in counts.items()},
            Verdict.KILLED,
            Verdict.SURVIVED,
            known=not counts[Verdict.SKIPPED],
        )

    def _score_of_tests(self, record_keys: Sequence[str], *, fewest: int) -> MutationScore:
        seen = defaultdict(set)
        for record_key in record_keys:
            for mutant_id, standing in self.standings[record_key].items():
                seen[mutant_id].add(standing)
        counts = Counter[str](next(s for s in Standing if s in standings) for standings in seen.values())
        finished = all(all(self.rows[record_key].pairs.values()) for record_key in record_keys)
        return mutation_score(counts, Standing.KILLED_BY_CHECK, Standing.OWN_SURVIVOR, fewest=fewest, known=finished)
