"""Whether a Then step's code observes the result that its sentence names. Both code reviews rest on this."""

from collections.abc import Sequence

from scoring.judging.rules.base import Rules
from scoring.judging.rules.claims import Claim
from scoring.judging.rules.results import blind, weak
from scoring.judging.rules.results.result import Result
from scoring.model.data_flow import DataFlow
from scoring.model.reviews import Finding, Severity, Status

# Examples are a Then step and its code, after a click.
RULES = Rules[Result]([*blind.RULES, *weak.RULES])


def result_findings(flow: DataFlow) -> list[Finding]:
    """One for each Then step. A blind one is critical if it is the main result, or if no result is checked at all."""
    results = [Result(step, flow) for step in flow.steps if step.type == "then" and not Claim(step.text).is_an_action]
    findings = RULES.first(results)
    if any(not check.flaw for check in flow.hook_checks):
        return [f if f.status is not Status.FAIL else f.model_copy(update={"status": Status.UNKNOWN}) for f in findings]
    if findings and _is_critical(findings, results[0]):
        findings[0] = findings[0].model_copy(update={"severity": Severity.CRITICAL})
    return findings


def _is_critical(findings: Sequence[Finding], first: Result) -> bool:
    all_blind = all(finding.status is Status.FAIL for finding in findings)
    return all_blind or (findings[0].status is Status.FAIL and first.claim.is_concrete)
