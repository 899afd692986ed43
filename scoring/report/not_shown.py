"""Says why a test has no verdict from mutants."""

from scoring.model.runs import Outcome
from scoring.model.scope import Mode, Scope
from scoring.report.mutants import TestMutationReport
from scoring.scores.evidence import TestEvidence
from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE


def why_not_shown(evidence: TestEvidence, mutation: TestMutationReport | None, scope: Scope) -> str:
    if scope.mode is Mode.BASIC:
        return "Basic Mode only reads it."
    reason = _about_its_runs(evidence)
    if reason:
        return reason
    if not evidence.is_to_face_mutants:
        return "Mutation is off."
    if scope.since and evidence.test.record_key not in scope.since.edited_tests:
        return "With --since, only a new or edited test gets a verdict."
    if mutation and mutation.not_run:
        return (
            "The few mutants that --quick gave it were not enough for a verdict. Run it with --resume and no --quick."
        )
    if mutation and mutation.is_inconclusive:
        return (
            f"It caught none of its {mutation.survived} mutants, but they are a thin sample, and none changed a text "
            "that it checks. Raise the cap on mutants, or give --mutate-include the files that it is about."
        )
    own = mutation.killed + mutation.survived if mutation else 0
    return (
        f"A verdict takes {FEWEST_MUTANTS_FOR_A_TEST_SCORE} mutants of its own, and it has {own}. "
        "It checks only fixed text, its actions run little code, or the cap on mutants is too low."
    )


def _about_its_runs(evidence: TestEvidence) -> str | None:
    if evidence.pending:
        return "Its runs are not all done."
    if evidence.baseline is None:
        return "It has no application to run on."
    if evidence.baseline.outcome is Outcome.SKIPPED:
        reason = evidence.baseline.skip_reason
        return f"It is skipped: {reason}" if reason else "It is skipped."
    if not evidence.baseline.passed:
        return f"It could not be run. {evidence.baseline.failure}"
    return evidence.why_mutants_do_not_count
