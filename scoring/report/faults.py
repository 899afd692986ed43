"""A fault is anything that is wrong with a test or a requirement. It has one shape, whatever its source."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scoring.causes.attribution.origins import Origin
from scoring.model.reviews import Evidence, Field, Finding, Review, Severity
from scoring.model.runs import Outcome
from scoring.model.values import Value
from scoring.report.requirements import RequirementReport
from scoring.report.tests import TestReport

# The mutation review says the same, with the survivors.
SAID_ELSEWHERE = ("no_kills", "misses_faults")
OWN_DEFECTS = (Origin.TEST_DEFECT, Origin.APPLICATION_DEFECT)


class Occurrence(Value):
    key: str
    """This is the key of the test or the requirement."""
    project_id: str
    title: str | None
    problem: str
    place: Evidence | None
    proof: str | None
    """It says what was seen, where the quote at the place does not say it all."""


class Fault(NamedTuple):
    rule: str
    severity: Severity
    advice: str
    likeness: object
    """Faults of one rule with the same likeness are one thing to fix."""
    occurrence: Occurrence
    blocks_the_run: bool = False
    """Nothing more can be learnt of its tests until it is mended."""


def faults_of(
    tests: Iterable[TestReport], requirements: Iterable[RequirementReport], killed: Mapping[str, set[str]]
) -> Iterator[Fault]:
    """`killed` has the ids of the mutants that some test kills, by project."""
    for test in tests:
        yield from _failure(test)
        yield from _flakiness(test)
        for review in test.reviews:
            yield from _findings_on_test(review, test)
        yield from _surviving_mutants(test, killed.get(test.project_id, set()))
    for suite in requirements:
        if suite.review:
            yield from _findings_on_suite(suite.review, suite)


def _failure(test: TestReport) -> Iterator[Fault]:
    if not (test.runtime and test.runtime.failure and test.runtime_trace):
        return
    if test.static_facts and test.static_facts.gates:  # it cannot load, and a finding says why
        return
    cause = test.runtime_trace.failure_attribution
    rule = cause.signals[0]
    if test.runtime.status is Outcome.SKIPPED:
        problem = "It is skipped, by a hook or by one of its steps."
    else:
        problem = f"It fails ({cause.origin.replace('_', ' ')}). {cause.reasoning}"
    is_in_setup = test.runtime.failure.is_in_setup
    yield Fault(
        rule,
        Severity.CRITICAL if cause.origin in OWN_DEFECTS or is_in_setup else Severity.MAJOR,
        cause.advice or "Read its trace and its screenshot.",
        (test.project_id, cause.advice),
        _occurrence(test, problem, _place(cause.evidence), str(test.runtime.failure)),
        blocks_the_run=is_in_setup,
    )


def _flakiness(test: TestReport) -> Iterator[Fault]:
    if test.stability and test.stability.flaky:
        failure = next(attempt.failure for attempt in test.stability.attempts if attempt.failure)
        place = Evidence.at(Field.STEP_CODE, failure.code, None) if failure.code else None
        problem = f"It is flaky: {test.stability.pass_rate:.0%} of {test.stability.completed_runs} runs pass."
        advice = "Wait for the state that the step needs, and expect only what holds on every run."
        yield Fault("flaky", Severity.MAJOR, advice, test.project_id, _occurrence(test, problem, place, str(failure)))


def _findings_on_test(review: Review, test: TestReport) -> Iterator[Fault]:
    survivors = test.mutation.survivors if test.mutation and review.agent == "mutation_runner" else ()
    for finding in _adverse(review):
        if survivors:
            place = _last_check(test) or _place(finding.evidence)
            proof = survivors[0].explanation
        else:
            place = _place(finding.evidence)
            proof = None
        here = _occurrence(test, finding.reasoning, place, proof)
        yield _fault(finding, here, is_a_habit=not (finding.severity.high or survivors))


def _findings_on_suite(review: Review, suite: RequirementReport) -> Iterator[Fault]:
    for finding in _adverse(review):
        place = _place(finding.evidence)
        here = Occurrence(
            key=suite.suite_key,
            project_id=suite.project_id,
            title=None,
            problem=finding.reasoning,
            place=place,
            proof=None,
        )
        yield _fault(finding, here, is_a_habit=not finding.severity.high)


def _adverse(review: Review) -> list[Finding]:
    return [f for f in review.findings if f.status.adverse and f.criterion not in SAID_ELSEWHERE]


def _fault(finding: Finding, here: Occurrence, *, is_a_habit: bool) -> Fault:
    """A habit is mended in the same way everywhere. Other faults are alike only if they quote the same code."""
    advice = finding.suggested_fix or "Read the quoted lines against the requirement."
    likeness: object
    if is_a_habit:
        likeness = advice
    elif here.place:
        likeness = (here.project_id, (here.place.quote or "").strip())
    else:
        likeness = (here.project_id, None)
    return Fault(finding.criterion, finding.severity, advice, likeness, here)


def _surviving_mutants(test: TestReport, killed: set[str]) -> Iterator[Fault]:
    if test.mutation is None:
        return
    for survivor in test.mutation.survivors:
        mutant = survivor.mutant
        if mutant.mutant_id not in killed:
            problem = "No test notices a fault on this line."
            yield Fault(
                "surviving_mutant",
                Severity.MINOR,
                "Assert what it changed, in one of the tests that run it.",
                (test.project_id, mutant.place),
                _occurrence(test, problem, mutant.evidence, survivor.explanation),
            )


def _last_check(test: TestReport) -> Evidence | None:
    """Returns the place where a stronger check belongs."""
    if test.static_facts is None:
        return None
    flow = test.static_facts.data_flow
    if flow.checks:
        return flow.checks[-1].evidence
    if flow.steps:
        return flow.steps[-1].definition
    return None


def _place(evidence: Iterable[Evidence]) -> Evidence | None:
    return min(evidence, key=lambda found: found.line_start is None, default=None)


def _occurrence(test: TestReport, problem: str, place: Evidence | None, proof: str | None) -> Occurrence:
    return Occurrence(
        key=test.record_key,
        project_id=test.project_id,
        title=test.scenario_title,
        problem=problem,
        place=place,
        proof=proof,
    )
