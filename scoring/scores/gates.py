"""Which hard gates a test's evidence raises (spec 2.7 and 3.4)."""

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
    raised = {
        Gate.CRITICAL_ORACLE_GAP: _fails_critically(reviews, "oracle_strength"),
        Gate.BASELINE_TEST_FAILED: is_defective and outcome is Outcome.FAIL,
        Gate.BASELINE_TEST_TIMEOUT: is_defective and outcome is Outcome.TIMEOUT,
        Gate.MUTATION_SCORE_ZERO: _fails_critically(reviews, "mutation_effectiveness"),
        Gate.FLAKY_RUNTIME: evidence.flaky and (is_defective or (facts is not None and facts.sleep_count > 0)),
    }
    return [*(facts.gates if facts else ()), *(gate for gate, applies in raised.items() if applies)]


def _fails_critically(reviews: Sequence[Review], dimension: str) -> bool:
    return any(
        finding.status is Status.FAIL and finding.severity is Severity.CRITICAL
        for review in reviews
        if review.dimension == dimension
        for finding in review.findings
    )
