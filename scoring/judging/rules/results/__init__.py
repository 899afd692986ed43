"""Tells whether a Then step's code observes the result that its sentence names. Both code reviews rest on this."""

from collections.abc import Sequence

from scoring.judging.rules.base import Rules
from scoring.judging.rules.claims import Claim
from scoring.judging.rules.results import blind, weak
from scoring.judging.rules.results.result import Result
from scoring.model.data_flow import CheckKind, DataFlow, StepFlow
from scoring.model.reviews import Finding, Severity, Status

# Examples are a Then step and its code, after a click.
RULES = Rules[Result]([*blind.RULES, *weak.RULES])


def result_findings(flow: DataFlow) -> list[Finding]:
    """Returns one finding for each Then step.

    A blind step is critical if it is the main result, or if no result is checked at all.
    """
    results = [Result(step, flow) for step in flow.steps if _expects_a_result(step, flow)]
    findings = RULES.first(results)
    if any(not check.flaw for check in flow.hook_checks):
        return [_unknown_if_failing(finding) for finding in findings]
    first = 0
    if not flow.has_gherkin:  # what a test asserts before it acts is no result
        first = next((position for position, result in enumerate(results) if result.follows_an_action), 0)
    if findings and _is_critical(findings[first:], results[first]):
        findings[first] = findings[first].model_copy(update={"severity": Severity.CRITICAL})
    return findings


def _expects_a_result(step: StepFlow, flow: DataFlow) -> bool:
    """A statement may call a helper that acts and then asserts."""
    if flow.has_gherkin:
        return step.type == "then" and not Claim(step.text).is_an_action
    asserts = any(check.kind is CheckKind.ASSERTION for check in step.checks)
    return step.type == "then" or (step.type == "when" and asserts)


def _unknown_if_failing(finding: Finding) -> Finding:
    if finding.status is Status.FAIL:
        return finding.model_copy(update={"status": Status.UNKNOWN})
    return finding


def _is_critical(findings: Sequence[Finding], first: Result) -> bool:
    all_blind = all(finding.status is Status.FAIL for finding in findings)
    return all_blind or (findings[0].status is Status.FAIL and first.claim.is_concrete)
