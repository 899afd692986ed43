"""`mutation_calibration.json` sets what reading the code predicted of each Then step against what mutants showed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from scoring.judging.rules.results import result_findings
from scoring.model.data_flow import DataFlow
from scoring.model.pairs import Standing, Verdict
from scoring.model.reviews import Severity, Status
from scoring.model.values import Value
from scoring.scores.diagnostics.readiness import Prediction, predict
from scoring.scores.matrix import Row

Observed = Literal["detected", "survives", "unknown"]
AGREEING: dict[Prediction, Observed] = {"likely_detected": "detected", "likely_survives": "survives"}


class ResultOutcome(Value):
    record_key: str
    step: str
    rule: str
    critical_gap: bool
    predicted: Prediction
    observed: Observed
    """It is `survives` if the step caught nothing, although faults with a visible effect got past it."""
    kills: int
    assertion_kills: int


class MutationCalibration(Value):
    compared: int
    agreed: int
    agreement: float | None
    confusion: dict[Prediction, dict[Observed, int]]
    critical_gaps: int
    critical_gaps_confirmed: int
    """It counts the gaps in whose step no assertion killed any mutant."""
    results: tuple[ResultOutcome, ...]


def outcomes_of(record_key: str, flow: DataFlow, row: Row) -> Iterator[ResultOutcome]:
    pairs = [pair for pair in row.pairs.values() if pair]
    if not pairs:
        return
    failures = [pair.run.failure for pair in pairs if pair.verdict is Verdict.KILLED and pair.run.failure]
    has_survivors = any(row.standing(pair) is Standing.OWN_SURVIVOR for pair in pairs)
    for finding in result_findings(flow):
        step = finding.evidence[-1]
        kills = [failure for failure in failures if failure.step and failure.step.line == step.line_start]
        observed: Observed
        if kills:
            observed = "detected"
        elif has_survivors:
            observed = "survives"
        else:
            observed = "unknown"
        yield ResultOutcome(
            record_key=record_key,
            step=step.quote or "",
            rule=finding.criterion,
            critical_gap=finding.status is Status.FAIL and finding.severity is Severity.CRITICAL,
            predicted=predict("result_missing", finding),
            observed=observed,
            kills=len(kills),
            assertion_kills=sum(failure.assertion for failure in kills),
        )


def mutation_calibration(results: Sequence[ResultOutcome]) -> MutationCalibration:
    compared = [result for result in results if "unknown" not in (result.predicted, result.observed)]
    agreed = sum(AGREEING[result.predicted] == result.observed for result in compared)
    gaps = [result for result in results if result.critical_gap]
    return MutationCalibration(
        compared=len(compared),
        agreed=agreed,
        agreement=agreed / len(compared) if compared else None,
        confusion={
            prediction: Counter(r.observed for r in compared if r.predicted == prediction) for prediction in AGREEING
        },
        critical_gaps=len(gaps),
        critical_gaps_confirmed=sum(not gap.assertion_kills for gap in gaps),
        results=tuple(results),
    )
