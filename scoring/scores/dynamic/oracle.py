"""The Dynamic Oracle: whether a test's checks told real faults from the sound application."""

from scoring.model.pairs import Standing
from scoring.model.reviews import Finding, Review, Severity, Status
from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE, PASSING_MUTATION_SCORE
from scoring.scores.matrix import Matrix


def dynamic_oracle_review(record_key: str, matrix: Matrix, static_oracle: Status | None) -> Review:
    standings = matrix.standings[record_key]
    killed, missed, tripped = (
        [mutant for mutant in matrix.mutants if standings.get(mutant.mutant_id) is standing]
        for standing in (Standing.KILLED_BY_CHECK, Standing.OWN_SURVIVOR, Standing.INCIDENTAL_KILL)
    )
    counted = f"Its checks caught {len(killed)} of the {len(killed) + len(missed)} faults that were its business."
    if not all(matrix.rows[record_key].pairs.values()) or not (killed or missed or tripped):
        criterion, status, reasoning, cited = (
            "no_verdict",
            Status.UNKNOWN,
            "No fault has put its checks to the test.",
            [],
        )
    elif not killed and tripped:
        reasoning = f"It failed under {len(tripped)} of the mutants, but only by tripping on its way, never by a check."
        criterion, status, cited = "only_incidental_kills", Status.FAIL, tripped
    elif not killed and len(missed) >= FEWEST_MUTANTS_FOR_A_TEST_SCORE:
        criterion, status, reasoning, cited = "no_kills", Status.FAIL, counted, missed
    elif 100 * len(killed) < PASSING_MUTATION_SCORE * len(killed + missed):
        criterion, status, reasoning, cited = "misses_faults", Status.WARNING, counted, missed
    else:
        criterion, status, reasoning, cited = "catches_faults", Status.PASS, counted, killed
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
