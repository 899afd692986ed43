"""This part of the report describes each mutant, and how each test did against the mutants."""

from collections.abc import Sequence

from scoring.model.data_flow import DataFlow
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
from scoring.scores.verdicts import MISSES_FOR_A_QUICK_BLIND, Tally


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
    not_run_record_keys: tuple[str, ...] = ()
    """These tests reach it, but `--quick` has left their pairs with it out."""
    kills: dict[str, Failure]
    """It says how each test failed, by record key."""
    error_summary: str | None
    fault_outcome: FaultOutcome | None = None


class Survivor(Value):
    mutant: Mutant
    overlooked: Difference
    explanation: str
    is_in_checked_text: bool | None = None
    """It puts a wrong value in the very text that the test checks. Release 0.1 did not say."""


class TestMutationReport(MutationScore):
    survivors: tuple[Survivor, ...]
    """These are the survivors that are the test's business."""
    not_run: tuple[str, ...] = ()
    """`--quick` has left out the test's pairs with these mutants."""
    is_inconclusive: bool = False
    """It caught none, but perhaps only because no mutant of a thin sample touched what it checks."""

    def unless_inconclusive(self, matrix: Matrix, static_oracle: Status | None) -> "TestMutationReport":
        """A narrow test of a large application is blind only if something more than a few misses says so."""
        if self.score != 0 or (static_oracle is not None and static_oracle.adverse):
            return self
        is_cut_short = bool(self.not_run) and self.survived < MISSES_FOR_A_QUICK_BLIND
        if is_cut_short or (matrix.is_a_thin_sample and not self.tally.missed_in_checked_text):
            return self.changed(score=None, interval=None, is_inconclusive=True)
        return self

    @property
    def tally(self) -> Tally:
        in_checked_text = sum(survivor.is_in_checked_text is not False for survivor in self.survivors)
        return Tally(self.killed, self.survived, in_checked_text)

    @property
    def worst_survivor(self) -> Survivor | None:
        return min(
            self.survivors,
            key=lambda survivor: (
                survivor.mutant.is_often_harmless,
                not survivor.is_in_checked_text,
                not survivor.overlooked.follows_an_action,
            ),
            default=None,
        )


class MutationScope(Value):
    """It says in which way each part of a served application is mutated."""

    sources: tuple[str, ...]
    """Mutants are drawn from these files of the project, which are instrumented on disk."""
    on_server: tuple[str, ...] = ()
    """These files of the project run in its server."""
    page_scripts: tuple[str, ...]
    responses: tuple[str, ...]
    """These have response mutants, since no source that is instrumented makes them or the user has asked for it."""
    left_alone: dict[str, str]


def mutation_scope(plan: MutationPlan, survey: Survey | None) -> MutationScope:
    in_the_browser = [mutant for mutant in plan.mutants if not (mutant.target or mutant.fault)]
    return MutationScope(
        sources=survey.mutable if survey else (),
        on_server=survey.on_server if survey else (),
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
        not_run_record_keys=tuple(key for key, row in matrix.rows.items() if mutant.mutant_id in row.not_run),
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


def test_mutation_report(record_key: str, matrix: Matrix, flow: DataFlow) -> TestMutationReport:
    row = matrix.rows[record_key]
    standings = matrix.standings[record_key]
    survivors = []
    for mutant in matrix.mutants:
        if standings.get(mutant.mutant_id) is not Standing.OWN_SURVIVOR:
            continue
        pair = row.pairs[mutant.mutant_id]
        if pair is None:
            continue
        wrong_value = row.wrong_checked_value(pair)
        if overlooked := wrong_value or pair.overlooked(row.brief):
            survivors.append(
                Survivor(
                    mutant=mutant,
                    overlooked=overlooked,
                    explanation=explain(mutant, overlooked, flow.checks_on(overlooked.lines)),
                    is_in_checked_text=wrong_value is not None,
                )
            )
    return TestMutationReport(**dict(matrix.test_score(record_key)), survivors=survivors, not_run=sorted(row.not_run))


def mutation_review(record_key: str, report: TestMutationReport) -> Review:
    if report.score is None:
        status = Status.UNKNOWN
        severity = Severity.INFO
    elif report.score >= PASSING_MUTATION_SCORE and not report.tally.missed_in_checked_text:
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
    elif report.is_inconclusive:
        reasoning += " None changed a text that it checks; more mutants may give it a score."
    elif report.tally.missed_in_checked_text:
        reasoning += f" It lets {report.tally.missed_in_checked_text} of them pass in the very text that it checks."
    finding = Finding(
        criterion="mutation_score",
        status=status,
        severity=severity,
        reasoning=reasoning,
        suggested_fix=_advice(report) if status.adverse else None,
        evidence=tuple(survivor.mutant.evidence for survivor in report.survivors),
    )
    return Review(
        agent="mutation_runner",
        dimension="mutation_effectiveness",
        status=status,
        record_key=record_key,
        findings=(finding,),
    )


def _advice(report: TestMutationReport) -> str:
    if report.worst_survivor and report.worst_survivor.is_in_checked_text:
        return "Compare that text with its exact value, once the page shows the action's result."
    return "Assert the values that the missed faults changed."
