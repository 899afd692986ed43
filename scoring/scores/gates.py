"""This module decides which hard gates a test's evidence raises (spec 2.7 and 3.4)."""

from collections.abc import Sequence

from scoring.causes.attribution.origins import Origin
from scoring.model.gates import Gate
from scoring.model.reviews import Review, Severity, Status
from scoring.model.runs import Outcome
from scoring.scores.evidence import TestEvidence


def gates_of(evidence: TestEvidence, reviews: Sequence[Review], origin: Origin | None) -> list[Gate]:
    facts = evidence.static.facts if evidence.static else None
    outcome = evidence.baseline.outcome if evidence.baseline else None
    is_defective = origin is Origin.TEST_DEFECT
    has_sleeps = facts is not None and facts.sleep_count > 0
    gates = list(facts.gates) if facts else []
    if _fails_critically(reviews, "oracle_strength"):
        gates.append(Gate.CRITICAL_ORACLE_GAP)
    if is_defective and outcome is Outcome.FAIL:
        gates.append(Gate.BASELINE_TEST_FAILED)
    if is_defective and outcome is Outcome.TIMEOUT:
        gates.append(Gate.BASELINE_TEST_TIMEOUT)
    if _fails_critically(reviews, "mutation_effectiveness"):
        gates.append(Gate.MUTATION_SCORE_ZERO)
    if evidence.flaky and (is_defective or has_sleeps):
        gates.append(Gate.FLAKY_RUNTIME)
    return gates


def _fails_critically(reviews: Sequence[Review], dimension: str) -> bool:
    return any(
        finding.status is Status.FAIL and finding.severity is Severity.CRITICAL
        for review in reviews
        if review.dimension == dimension
        for finding in review.findings
    )
