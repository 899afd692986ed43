"""The Dynamic Oracle says whether a test's checks told real faults from the sound application."""

from scoring.model.mutants import Mutant
from scoring.model.pairs import Standing
from scoring.model.reviews import Finding, Review, Severity, Status
from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE, PASSING_MUTATION_SCORE
from scoring.scores.matrix import Matrix


def dynamic_oracle_review(
    record_key: str, matrix: Matrix, static_oracle: Status | None, *, is_inconclusive: bool = False
) -> Review:
    killed = _mutants_with(Standing.KILLED_BY_CHECK, record_key, matrix)
    missed = _mutants_with(Standing.OWN_SURVIVOR, record_key, matrix)
    tripped = _mutants_with(Standing.INCIDENTAL_KILL, record_key, matrix)
    is_finished = all(matrix.rows[record_key].pairs.values())
    reasoning = f"Its checks caught {len(killed)} of the {len(killed) + len(missed)} faults that were its business."
    if is_inconclusive:
        criterion = "no_verdict"
        status = Status.UNKNOWN
        reasoning += " They are too thin a sample to judge it by."
        cited = missed
    elif not is_finished or not (killed or missed):
        criterion = "no_verdict"
        status = Status.UNKNOWN
        reasoning = "No fault has put its checks to the test."
        cited = []
    elif not killed and tripped:
        criterion = "only_incidental_kills"
        status = Status.FAIL
        reasoning = f"It failed under {len(tripped)} of the mutants, but only by tripping on its way, never by a check."
        cited = tripped
    elif not killed and len(missed) >= FEWEST_MUTANTS_FOR_A_TEST_SCORE:
        criterion = "no_kills"
        status = Status.FAIL
        cited = missed
    elif 100 * len(killed) < PASSING_MUTATION_SCORE * len(killed + missed):
        criterion = "misses_faults"
        status = Status.WARNING
        cited = missed
    else:
        criterion = "catches_faults"
        status = Status.PASS
        cited = killed
    if {status, static_oracle} == {Status.PASS, Status.FAIL}:
        reasoning += f" That contradicts the static review, which said {static_oracle}."
    finding = Finding(
        criterion=criterion,
        status=status,
        severity={Status.FAIL: Severity.MAJOR, Status.WARNING: Severity.MINOR}.get(status, Severity.INFO),
        reasoning=reasoning,
        suggested_fix="Assert the result in a Then step." if status is Status.FAIL else None,
        evidence=tuple(mutant.evidence for mutant in cited[:3]),
    )
    return Review(
        agent="dynamic_oracle", dimension="dynamic_oracle", status=status, record_key=record_key, findings=(finding,)
    )


def _mutants_with(standing: Standing, record_key: str, matrix: Matrix) -> list[Mutant]:
    standings = matrix.standings[record_key]
    return [mutant for mutant in matrix.mutants if standings.get(mutant.mutant_id) is standing]
