"""A fault is anything that is wrong with a test or a requirement. It has one shape, whatever its source."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from scoring.causes.attribution.origins import Attribution, Origin
from scoring.model.data_flow import CheckKind
from scoring.model.reviews import Evidence, Field, Finding, Review, Severity, Status
from scoring.model.runs import Failure, Outcome
from scoring.model.values import Value
from scoring.report.mutants import Survivor
from scoring.report.requirements import RequirementReport
from scoring.report.tests import TestReport
from scoring.scores.dynamic.overruling import OF_A_LINE, OF_THE_TEST
from scoring.scores.dynamic.survivors import check_that_looked
from scoring.scores.verdicts import TestVerdict

# The mutation review says the same, with the survivors.
SAID_ELSEWHERE = ("no_kills", "only_incidental_kills", "misses_faults")
CANNOT_FAIL = (*OF_THE_TEST, *OF_A_LINE)
# These quote a step only to show where the scenario ends.
OF_THE_GHERKIN = ("no_then_step", "nothing_expected")
BY_MUTANTS = ("mutation_runner", "dynamic_oracle")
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


class FixKind(StrEnum):
    """In the order in which a team would act on them."""

    FAILURE = "failure"
    UNTESTED_BEHAVIOUR = "untested_behaviour"
    BLIND_CHECK = "blind_check"
    MISSED_FAULTS = "missed_faults"
    WEAK_CHECK = "weak_check"
    UNTESTED_CODE = "untested_code"
    HABIT = "habit"


class Fault(NamedTuple):
    kind: FixKind
    rule: str
    severity: Severity
    advice: str
    likeness: object
    """Faults of one rule with the same likeness are one thing to fix."""
    occurrence: Occurrence
    blocks_the_run: bool = False
    """Nothing more can be learnt of its tests until it is mended."""
    subject: str | None = None
    """It names the part of the application that the fault is about, where that is no one test's."""


def faults_of(tests: Iterable[TestReport], requirements: Iterable[RequirementReport]) -> Iterator[Fault]:
    for test in tests:
        yield from _failure(test)
        yield from _flakiness(test)
        for review in test.reviews:
            yield from _findings_on_test(review, test)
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
    if test.runtime.status is Outcome.SKIPPED:  # somebody has chosen that, so it comes last
        here = occurrence_in(test, "It is skipped.", _place(cause.evidence), str(test.runtime.failure))
        yield Fault(FixKind.HABIT, rule, Severity.MINOR, cause.advice or "", (test.project_id, cause.advice), here)
        return
    problem = f"It fails ({cause.origin.replace('_', ' ')}). {cause.reasoning}"
    is_in_setup = test.runtime.failure.is_in_setup
    # An environment is mended once for all tests. Other failures may share their advice and nothing else.
    is_shared = is_in_setup or cause.origin is Origin.ENVIRONMENT_ISSUE
    where = None if is_shared else _failed_code(test.runtime.failure, cause)
    yield Fault(
        FixKind.FAILURE,
        rule,
        Severity.CRITICAL if cause.origin in OWN_DEFECTS or is_in_setup else Severity.MAJOR,
        cause.advice or "Read its trace and its screenshot.",
        (test.project_id, cause.advice, where),
        occurrence_in(test, problem, _place(cause.evidence), str(test.runtime.failure)),
        blocks_the_run=is_in_setup,
    )


def _failed_code(failure: Failure, cause: Attribution) -> object:
    """Where the cause lies in the application's code, that is the one thing to fix, whichever step meets it."""
    in_application = [evidence for evidence in cause.evidence if evidence.field is Field.APPLICATION]
    if in_application:
        return in_application[0]
    return failure.step.text if failure.step else failure.hook


def _flakiness(test: TestReport) -> Iterator[Fault]:
    if test.stability and test.stability.flaky:
        failure = next(attempt.failure for attempt in test.stability.attempts if attempt.failure)
        place = Evidence.at(Field.STEP_CODE, failure.code, None) if failure.code else None
        problem = f"It is flaky: {test.stability.pass_rate:.0%} of {test.stability.completed_runs} runs pass."
        advice = "Wait for the state that the step needs, and expect only what holds on every run."
        here = occurrence_in(test, problem, place, str(failure))
        yield Fault(FixKind.FAILURE, "flaky", Severity.MAJOR, advice, test.project_id, here)


def _findings_on_test(review: Review, test: TestReport) -> Iterator[Fault]:
    survivor = test.mutation.worst_survivor if test.mutation and review.agent == "mutation_runner" else None
    for finding in _adverse(review):
        if survivor:
            place = _check_to_tighten(test, survivor) or _place(finding.evidence)
            proof = survivor.explanation
        else:
            place = _place(finding.evidence)
            proof = None
        here = occurrence_in(test, finding.reasoning, place, proof)
        kind = _kind_of(finding, review, test)
        yield _fault(kind, finding, here, is_a_habit=not (finding.severity.high or survivor))


def _kind_of(finding: Finding, review: Review, test: TestReport) -> FixKind:
    if test.static_facts and test.static_facts.gates and review.dimension == "robustness" and finding.severity.high:
        return FixKind.FAILURE
    if review.agent in BY_MUTANTS:
        return _kind_of_missing_faults(test)
    if _cannot_fail(finding):
        return FixKind.BLIND_CHECK
    return FixKind.WEAK_CHECK if finding.severity.high else FixKind.HABIT


def _kind_of_missing_faults(test: TestReport) -> FixKind:
    """Where reading the code shows why a check is blind, that finding is the one to act on."""
    read = [finding for review in test.reviews if review.agent not in BY_MUTANTS for finding in _adverse(review)]
    worst = test.mutation.worst_survivor if test.mutation else None
    is_blind = test.verdict is TestVerdict.BLIND or (worst and worst.is_in_checked_text)
    if is_blind and not any(map(_cannot_fail, read)):
        return FixKind.BLIND_CHECK
    return FixKind.WEAK_CHECK


def _cannot_fail(finding: Finding) -> bool:
    return finding.status is Status.FAIL or finding.criterion in CANNOT_FAIL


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
        kind = FixKind.UNTESTED_BEHAVIOUR if finding.severity.high else FixKind.HABIT
        yield _fault(kind, finding, here, is_a_habit=not finding.severity.high)


def _adverse(review: Review) -> list[Finding]:
    return [f for f in review.findings if f.status.adverse and f.criterion not in SAID_ELSEWHERE]


def _fault(kind: FixKind, finding: Finding, here: Occurrence, *, is_a_habit: bool) -> Fault:
    """A habit is mended in the same way everywhere. Other faults are alike only if they quote the same code."""
    advice = finding.suggested_fix or "Read the quoted lines against the requirement."
    likeness: object
    if is_a_habit or finding.criterion in OF_THE_GHERKIN:
        likeness = advice
    elif here.place:
        likeness = (here.project_id, (here.place.quote or "").strip())
    else:
        likeness = (here.project_id, None)
    return Fault(kind, finding.criterion, finding.severity, advice, likeness, here)


def _check_to_tighten(test: TestReport, survivor: Survivor) -> Evidence | None:
    """Returns the place where a stronger check belongs."""
    if test.static_facts is None:
        return None
    flow = test.static_facts.data_flow
    if check := check_that_looked(survivor.overlooked, flow.checks_on(survivor.overlooked.lines)):
        return check.evidence
    if flow.checks:
        expecting = [check for check in flow.checks if check.kind is not CheckKind.LOOKUP and check.denies is None]
        return (expecting or flow.checks)[-1].evidence
    if flow.steps:
        return flow.steps[-1].definition
    return None


def _place(evidence: Iterable[Evidence]) -> Evidence | None:
    return min(evidence, key=lambda found: found.line_start is None, default=None)


def occurrence_in_application(project_id: str, problem: str, place: Evidence, proof: str | None) -> Occurrence:
    return Occurrence(key=project_id, project_id=project_id, title=None, problem=problem, place=place, proof=proof)


def occurrence_in(test: TestReport, problem: str, place: Evidence | None, proof: str | None) -> Occurrence:
    return Occurrence(
        key=test.record_key,
        project_id=test.project_id,
        title=test.scenario_title,
        problem=problem,
        place=place,
        proof=proof,
    )
