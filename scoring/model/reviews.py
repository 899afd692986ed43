"""A review is a list of findings, and its status follows from them (spec 2.4)."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from scoring.model.values import Place, Value


class Status(StrEnum):
    PASS = "PASS"
    WARNING = "WARNING"
    FAIL = "FAIL"
    UNKNOWN = "UNKNOWN"
    SKIPPED = "SKIPPED"

    @property
    def score(self) -> float | None:
        """None leaves the dimension out of both numerator and denominator."""
        return {Status.PASS: 1.0, Status.WARNING: 0.5, Status.FAIL: 0.0}.get(self)

    @property
    def adverse(self) -> bool:
        return self in (Status.WARNING, Status.FAIL)


class Severity(StrEnum):
    INFO = "info"
    MINOR = "minor"
    MAJOR = "major"
    CRITICAL = "critical"

    @property
    def high(self) -> bool:
        return self in (Severity.MAJOR, Severity.CRITICAL)


class Field(StrEnum):
    """Where a quote comes from. The first three are the benchmark's own column names."""

    REQUIREMENT = "fine_grained_reqs"
    GHERKIN = "excutable_test_test_case"
    STEP_CODE = "excutable_test_step_code"
    APPLICATION = "application_source"
    RUNTIME = "runtime_trace"


class Artifact(Value):
    kind: str
    path: str
    """It is relative to the run's folder."""
    sha256: str


class Evidence(Value):
    field: Field
    quote: str | None = None
    file_path: str | None = None
    line_start: int | None = None
    line_end: int | None = None
    artifact: Artifact | None = None

    @classmethod
    def at(cls, field: Field, place: Place, quote: str | None) -> "Evidence":
        last_line = place.line + (quote or "").count("\n")
        return cls(field=field, quote=quote, file_path=place.file, line_start=place.line, line_end=last_line)


class Finding(Value):
    criterion: str
    status: Status
    severity: Severity
    confidence: float = 1.0
    reasoning: str
    suggested_fix: str | None = None
    evidence: tuple[Evidence, ...] = ()


class Review(Value):
    agent: str
    dimension: str
    status: Status
    confidence: float = 1.0
    record_key: str | None = None
    suite_key: str | None = None
    project_id: str | None = None
    findings: tuple[Finding, ...] = ()
    judge: str | None = None
    """For the reviews that need a judge, it is `rules`, or `model:` and the model's name."""
    votes: tuple[Status, ...] = ()
    """Where the review was repeated, these are the statuses of its runs."""
    agreement: float | None = None
    quotes_given: int = 0
    quotes_invented: int = 0
    cost_usd: float | None = None
    """This is what its answers cost when they were first given. It is None where the price is unknown."""


def status_in(reviews: Sequence[Review], dimension: str) -> Status | None:
    for review in reviews:
        if review.dimension == dimension:
            return review.status
    return None


def status_of(findings: Sequence[Finding]) -> Status:
    """An UNKNOWN finding never moves the status."""
    failures = Counter(finding.severity for finding in findings if finding.status is Status.FAIL)
    warnings = [finding.severity for finding in findings if finding.status is Status.WARNING]
    if failures[Severity.CRITICAL] or failures[Severity.MAJOR] >= 2:
        return Status.FAIL
    if failures or any(severity.high for severity in warnings):
        return Status.WARNING
    if any(finding.status is Status.PASS for finding in findings):
        return Status.PASS
    if warnings:
        return Status.WARNING
    return Status.UNKNOWN
