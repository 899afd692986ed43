"""What a run has shown overrules what reading the code suggested: a check that killed a mutant can fail."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.judging.rules.base import passing_only_if_all_is_known
from scoring.judging.rules.claims import Claim
from scoring.model.data_flow import CheckKind, DataFlow, StepFlow
from scoring.model.pairs import Standing
from scoring.model.reviews import Evidence, Field, Finding, Review, Severity, Status, status_of
from scoring.model.runs import Failure
from scoring.scores.formulas import FEWEST_MUTANTS_FOR_A_TEST_SCORE
from scoring.scores.matrix import Row

# The findings that say that something cannot fail, by what they say it of.
OF_THE_TEST = ("no_oracle", "nothing_expected")
OF_A_STEP = ("nothing_checked", "reads_its_own_value", "compares_with_itself", "only_a_lookup")
OF_A_LINE = (
    *("constant_assertion", "swallowed_check", "dropped_result", "unfinished_assertion", "self_supplied_payload"),
    *("asserted_locator", "never_awaited"),
)
# These only say that a test and its requirement have no word in common.
OF_WORDS = ("about_something_else", "result_not_required", "beside_the_requirement")


@dataclass(frozen=True)
class Kills:
    """This holds the failures by which one test's checks killed mutants."""

    failures: Sequence[Failure]
    flow: DataFlow

    def in_step(self, step: StepFlow) -> list[Failure]:
        return [failure for failure in self.failures if failure.step and failure.step.line == step.evidence.line_start]

    def on_line(self, line: Evidence) -> list[Failure]:
        """Returns the failures in which the check on this line was the one that failed."""
        checks = [check for step in self.flow.steps for check in step.checks] + list(self.flow.hook_checks)
        starts = {(c.evidence.file_path, c.evidence.line_start) for c in checks if c.kind is not CheckKind.LOOKUP}
        found = []
        for failure in filter(_is_a_verdict, self.failures):
            if failure.code and failure.code.file == line.file_path:
                # After `assert (`, the check is quoted from the next line.
                is_exact = (failure.code.file, failure.code.line) in starts
                quoted_line = failure.code.line if is_exact else failure.code.line + 1
                if line.line_start == quoted_line:
                    found.append(failure)
        return found


def overruled_by_kills(reviews: Sequence[Review], flow: DataFlow, row: Row) -> list[Review]:
    """Returns the reviews with no finding that the test's kills refute, each with the status that then follows."""
    pairs = [pair for pair in row.pairs.values() if pair and row.standing(pair) is Standing.KILLED_BY_CHECK]
    kills = Kills([pair.run.failure for pair in pairs if pair.run.failure], flow)
    if not kills.failures:
        return list(reviews)
    return [_overruled(review, kills) for review in reviews]


def _overruled(review: Review, kills: Kills) -> Review:
    findings = tuple(_reconsidered(finding, kills) for finding in review.findings)
    if len(kills.failures) >= FEWEST_MUTANTS_FOR_A_TEST_SCORE:
        findings = tuple(finding for finding in findings if not _rests_on_words(finding))
    if findings == review.findings:
        return review
    if review.judge:
        findings = passing_only_if_all_is_known(findings, kills.flow)
    elif any(finding.status.adverse for finding in findings):  # the Static Verifier passes only what has no fault
        findings = tuple(finding for finding in findings if finding.status is not Status.PASS)
    return review.model_copy(update={"findings": findings, "status": status_of(findings)})


def _rests_on_words(finding: Finding) -> bool:
    """A model's grave finding of the same name, or one in an earlier release's log, stands."""
    return finding.criterion in OF_WORDS and not finding.severity.high


def _reconsidered(finding: Finding, kills: Kills) -> Finding:
    if finding.criterion in OF_THE_TEST:
        return _shown_to_fail(finding, "The scenario", kills.failures)
    if finding.criterion in OF_A_LINE:
        left = tuple(line for line in finding.evidence if not kills.on_line(line))
        if left or not finding.evidence:
            return finding.model_copy(update={"evidence": left})
        return _shown_to_fail(finding, "This check", kills.on_line(finding.evidence[0]))
    lines = {quote.line_start for quote in finding.evidence if quote.field is Field.GHERKIN}
    steps = [
        step for step in kills.flow.steps if step.evidence.line_start in lines or step.evidence in finding.evidence
    ]
    if steps and finding.criterion in OF_A_STEP:
        return _reconsidered_for_step(finding, steps[0], kills)
    return finding


def _reconsidered_for_step(finding: Finding, step: StepFlow, kills: Kills) -> Finding:
    own = kills.in_step(step)
    verdicts = [failure for failure in own if _is_a_verdict(failure)]
    if verdicts:
        return _shown_to_fail(finding, f"`{step.text}`", verdicts)
    if finding.status is not Status.FAIL:
        return finding
    if own and finding.criterion == "nothing_checked":
        reasoning = f"`{step.text}` fails where its code trips, as on a missing element, but it compares nothing."
        changes = {
            "criterion": "only_a_lookup",
            "status": Status.WARNING,
            "reasoning": reasoning,
            "severity": Severity.MAJOR,
        }
        return finding.model_copy(update=changes)
    if any(failure.hook for failure in kills.failures):  # the teardown may be this step's check
        return finding.model_copy(update={"status": Status.UNKNOWN, "severity": Severity.INFO})
    if not (kills.flow.has_gherkin and Claim(step.text).is_concrete):
        # It was critical only because no result seemed to be checked.
        return finding.model_copy(update={"severity": Severity.MAJOR})
    return finding


def _is_a_verdict(failure: Failure) -> bool:
    """An assertion or a wait failed, as opposed to code that tripped in a Then step."""
    return failure.assertion or bool(failure.hook) or "Timeout" in (failure.exception or "")


def _shown_to_fail(finding: Finding, subject: str, failures: Sequence[Failure]) -> Finding:
    return Finding(
        criterion="kills_mutants",
        status=Status.PASS,
        severity=Severity.INFO,
        reasoning=f"{subject} can fail, although reading its code does not show how: mutants were killed by it.",
        evidence=(*finding.evidence, Evidence(field=Field.RUNTIME, quote=str(failures[0]))),
    )
