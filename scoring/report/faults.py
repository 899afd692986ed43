"""Everything that is wrong with a test or a requirement, from whichever source, in one shape."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scoring.attribution.origins import Origin
from scoring.report.requirements import RequirementReport
from scoring.report.tests import TestReport
from scoring.reviews import Evidence, Field, Finding, Review, Severity
from scoring.values import Value

# The mutation review says the same, with the survivors.
SAID_ELSEWHERE = ("no_kills", "misses_faults")
OWN_DEFECTS = (Origin.TEST_DEFECT, Origin.APPLICATION_DEFECT)


class Occurrence(Value):
    key: str
    """Of the test or the requirement."""
    project_id: str
    problem: str
    place: Evidence | None
    proof: str | None
    """What was seen, where the quote at the place does not say it all."""


class Fault(NamedTuple):
    rule: str
    severity: Severity
    advice: str
    likeness: object
    """Faults of one rule with the same likeness are one thing to fix."""
    occurrence: Occurrence


def faults_of(
    tests: Iterable[TestReport], requirements: Iterable[RequirementReport], caught: Mapping[str, set[str]]
) -> Iterator[Fault]:
    """`caught` has the ids of the mutants that some test kills, by project."""
    for test in tests:
        yield from _failure(test)
        yield from _flakiness(test)
        for review in test.reviews:
            yield from _findings(review, test.record_key, test.project_id, test)
        yield from _uncaught_mutants(test, caught.get(test.project_id, set()))
    for suite in requirements:
        if suite.review:
            yield from _findings(suite.review, suite.suite_key, suite.project_id)


def _failure(test: TestReport) -> Iterator[Fault]:
    if not (test.runtime and test.runtime.failure and test.runtime_trace):
        return
    if test.static_facts and test.static_facts.gates:  # it cannot load, and a finding says why
        return
    cause = test.runtime_trace.failure_attribution
    rule, problem = cause.signals[0], f"It fails ({cause.origin.replace('_', ' ')}). {cause.reasoning}"
    yield Fault(
        rule,
        Severity.CRITICAL if cause.origin in OWN_DEFECTS else Severity.MAJOR,
        cause.advice or "Read its trace and its screenshot.",
        (test.project_id, cause.advice),
        _occurrence(test, problem, _place(cause.evidence), str(test.runtime.failure)),
    )


def _flakiness(test: TestReport) -> Iterator[Fault]:
    if test.stability and test.stability.flaky:
        failure = next(attempt.failure for attempt in test.stability.attempts if attempt.failure)
        place = Evidence.at(Field.STEP_CODE, failure.code, None) if failure.code else None
        problem = f"It is flaky: {test.stability.pass_rate:.0%} of {test.stability.completed_runs} runs pass."
        advice = "Wait for the state that the step needs, and expect only what holds on every run."
        yield Fault("flaky", Severity.MAJOR, advice, test.project_id, _occurrence(test, problem, place, str(failure)))


def _findings(review: Review, key: str, project_id: str, test: TestReport | None = None) -> Iterator[Fault]:
    for finding in review.findings:
        if finding.status.adverse and finding.criterion not in SAID_ELSEWHERE:
            place, proof = _place(finding.evidence), None
            if review.agent == "mutation_runner" and test and test.mutation and test.mutation.survivors:
                place, proof = _last_check(test) or place, test.mutation.survivors[0].explanation
            occurrence = Occurrence(key=key, project_id=project_id, problem=finding.reasoning, place=place, proof=proof)
            advice = finding.suggested_fix or "Read the quoted lines against the requirement."
            yield Fault(finding.criterion, finding.severity, advice, _likeness(finding, project_id, place), occurrence)


def _likeness(finding: Finding, project_id: str, place: Evidence | None) -> object:
    """A small fault is a habit, mended in the same way everywhere."""
    return (project_id, place and (place.quote or "").strip()) if finding.severity.high else finding.suggested_fix


def _uncaught_mutants(test: TestReport, caught: set[str]) -> Iterator[Fault]:
    for survivor in test.mutation.survivors if test.mutation else ():
        mutant = survivor.mutant
        if mutant.mutant_id not in caught:
            problem = "No test notices a fault on this line."
            yield Fault(
                "uncaught_mutant",
                Severity.MINOR,
                "Assert what it changed, in one of the tests that run it.",
                (test.project_id, mutant.file, mutant.line),
                _occurrence(test, problem, mutant.evidence, survivor.explanation),
            )


def _last_check(test: TestReport) -> Evidence | None:
    """Where a stronger one belongs."""
    checks = test.static_facts.data_flow.checks if test.static_facts else ()
    return checks[-1].evidence if checks else None


def _place(evidence: Iterable[Evidence]) -> Evidence | None:
    return min(evidence, key=lambda found: found.line_start is None, default=None)


def _occurrence(test: TestReport, problem: str, place: Evidence | None, proof: str) -> Occurrence:
    return Occurrence(key=test.record_key, project_id=test.project_id, problem=problem, place=place, proof=proof)
