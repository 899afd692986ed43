"""A risk class stands beside a score (spec 2.7)."""

from collections.abc import Sequence
from enum import StrEnum

from scoring.model.gates import Gate
from scoring.model.reviews import Review, Severity, Status


class Risk(StrEnum):
    CRITICAL = "critical"
    MAJOR = "major"
    MEDIUM = "medium"
    LOW = "low"
    UNKNOWN = "unknown"


def risk_of(reviews: Sequence[Review], gates: Sequence[Gate], *, unexplained: bool = False) -> Risk:
    """A test that mutants have not judged, or that lacks its reviews, is `unexplained`: never low risk."""
    statuses = {review.status for review in reviews}
    adverse = {finding.severity for review in reviews for finding in review.findings if finding.status.adverse}
    if gates:
        return Risk.CRITICAL
    if Status.FAIL in statuses or any(severity.high for severity in adverse):
        return Risk.MAJOR
    if Status.WARNING in statuses or Severity.MINOR in adverse:
        return Risk.MEDIUM
    if Status.PASS in statuses and not unexplained:
        return Risk.LOW
    return Risk.UNKNOWN
