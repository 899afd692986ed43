"""This part of the report describes each mutant, and how each test did against the mutants."""

from collections.abc import Sequence

from scoring.model.data_flow import Check
from scoring.model.mutants import Mutant, MutationPlan
from scoring.model.observations import Difference
from scoring.model.pairs import FAULT_INTERFERES, MutantRun, Standing, Verdict
from scoring.model.reviews import Finding, Review, Severity, Status
from scoring.model.runs import Failure
from scoring.model.survey import Survey
from scoring.model.values import Value
from scoring.scores.dynamic.survivors import explain
from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE, PASSING_MUTATION_SCORE
from scoring.scores.matrix import Matrix, MutationScore


class FaultOutcome(Value):
    triggered: bool
    visible: bool
    """It changed what some test's page showed or did."""
    caught: bool
    """A check caught it. A test that only tripped does not count."""


class MutantReport(Mutant):
    status: Verdict
    killed_by_record_keys: tuple[str, ...]
    assertion_killed_by_record_keys: tuple[str, ...]
    survived_record_keys: tuple[str, ...]
    pruned_record_keys: tuple[str, ...]
    """These surviving pairs needed no run, as the mutant would have changed no value."""
    kills: dict[str, Failure]
    """It says how each test failed, by record key."""
    error_summary: str | None
    fault_outcome: FaultOutcome | None = None


class Survivor(Value):
    mutant: Mutant
    overlooked: Difference
    explanation: str


class TestMutationReport(MutationScore):
    survivors: tuple[Survivor, ...]
    """These are the survivors that are the test's business."""


class MutationScope(Value):
    """It says in which way each part of a served application is mutated."""

    sources: tuple[str, ...]
    """Mutants are drawn from these files of the project, which are instrumented on disk."""
    page_scripts: tuple[str, ...]
    responses: tuple[str, ...]
    """These have response mutants, since no source that is instrumented makes them or the user has asked for it."""
    left_alone: dict[str, str]


def mutation_scope(plan: MutationPlan, survey: Survey | None) -> MutationScope:
    in_the_browser = [mutant for mutant in plan.mutants if not (mutant.target or mutant.fault)]
    return MutationScope(
        sources=survey.mutable if survey else (),
        page_scripts=sorted({mutant.file for mutant in in_the_browser if not mutant.response}),
        responses=sorted({mutant.response.request or mutant.file for mutant in in_the_browser if mutant.response}),
        left_alone=plan.files_left_alone,
    )


def mutant_report(mutant: Mutant, matrix: Matrix) -> MutantReport:
    pairs = {key: pair for key, pair in matrix.columns[mutant.mutant_id].items() if pair}
    failures = {key: pair.run.failure for key, pair in pairs.items() if pair.run.failure}
    kills = {key: failure for key, failure in failures.items() if pairs[key].verdict is Verdict.KILLED}
    outcome = FaultOutcome(
        triggered=any(pair.mutant_ran for pair in pairs.values()),
        visible=bool(kills) or any(pair.differences for pair in pairs.values()),
        caught=any(failure.by_check for failure in kills.values()),
    )
    return MutantReport(
        fault_outcome=outcome if mutant.fault else None,
        **dict(mutant),
        status=matrix.verdicts[mutant.mutant_id],
        killed_by_record_keys=tuple(kills),
        assertion_killed_by_record_keys=tuple(key for key, failure in kills.items() if failure.assertion),
        survived_record_keys=tuple(key for key, pair in pairs.items() if pair.verdict is Verdict.SURVIVED),
        pruned_record_keys=tuple(key for key, pair in pairs.items() if pair.pruned),
        kills=kills,
        error_summary=_error_summary(mutant, list(pairs.values()), matrix),
    )


def _error_summary(mutant: Mutant, pairs: Sequence[MutantRun], matrix: Matrix) -> str | None:
    if any(pair.delivery_failed for pair in pairs):
        return FAULT_INTERFERES
    if mutant.mutant_id in matrix.undeliverable:
        return "The tests that reach it also fail when unchanged content is delivered in the same way."
    if matrix.verdicts[mutant.mutant_id] is Verdict.INVALID and mutant.mutant_id in matrix.undelivered:
        if mutant.fault:
            return "No passing test triggered it."
        return "No passing test's browser received it."
    for pair in pairs:
        if pair.verdict in (Verdict.TIMEOUT, Verdict.INVALID):
            if pair.run.failure:
                return pair.run.failure.message
            return "The mutated code never ran."
    return None


def test_mutation_report(record_key: str, matrix: Matrix, checks: Sequence[Check]) -> TestMutationReport:
    row = matrix.rows[record_key]
    standings = matrix.standings[record_key]
    survivors = []
    for mutant in matrix.mutants:
        if standings.get(mutant.mutant_id) is not Standing.OWN_SURVIVOR:
            continue
        pair = row.pairs[mutant.mutant_id]
        if pair is None:
            continue
        if overlooked := pair.overlooked(row.brief):
            explanation = explain(mutant, overlooked, checks)
            survivors.append(Survivor(mutant=mutant, overlooked=overlooked, explanation=explanation))
    return TestMutationReport(**dict(matrix.test_score(record_key)), survivors=tuple(survivors))


def mutation_review(record_key: str, report: TestMutationReport) -> Review:
    if report.score is None:
        status = Status.UNKNOWN
        severity = Severity.INFO
    elif report.score >= PASSING_MUTATION_SCORE:
        status = Status.PASS
        severity = Severity.INFO
    elif report.score > 0:
        status = Status.WARNING
        severity = Severity.MINOR
    else:
        status = Status.FAIL
        severity = Severity.CRITICAL
    counted = report.killed + report.survived
    reasoning = f"Its checks caught {report.killed} of the {counted} mutants that count."
    if counted < FEWEST_MUTANTS_FOR_A_TEST_SCORE:
        reasoning += f" A score takes {FEWEST_MUTANTS_FOR_A_TEST_SCORE}; more mutants may give it one."
    finding = Finding(
        criterion="mutation_score",
        status=status,
        severity=severity,
        reasoning=reasoning,
        suggested_fix="Assert what the survivors changed." if status.adverse else None,
        evidence=tuple(survivor.mutant.evidence for survivor in report.survivors),
    )
    return Review(
        agent="mutation_runner",
        dimension="mutation_effectiveness",
        status=status,
        record_key=record_key,
        findings=(finding,),
    )
