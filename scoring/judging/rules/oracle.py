"""The Oracle Critic by rules: would the checks notice a fault in what the requirement promises?"""

from scoring.judging.briefs import Brief
from scoring.judging.opinions import Opinion
from scoring.judging.rules.results import result_findings
from scoring.reviews import Finding, Severity, Status
from scoring.sentences import terms


def review(brief: Brief) -> Opinion:
    assert brief.facts
    flow = brief.facts.data_flow
    findings = result_findings(flow)
    results = [step for step in flow.steps if step.type == "then"]
    checks = [check for step in results for check in step.checks if not check.flaw]
    seen = [*(step.text for step in results), *(read.locator for check in checks for read in check.reads)]
    wanted = terms(brief.requirement)
    if checks and wanted and not wanted & terms(" ".join(seen)):
        beside_the_point = Finding(
            criterion="beside_the_requirement",
            status=Status.WARNING,
            severity=Severity.MAJOR,
            reasoning="Nothing that the checks observe is named in the requirement.",
            suggested_fix="Assert the result that the requirement promises.",
            evidence=(checks[-1].evidence,),
        )
        findings = [beside_the_point, *(finding for finding in findings if finding.status is not Status.PASS)]
    if any(finding.status is Status.UNKNOWN for finding in findings):  # a part that passes does not pass the whole
        findings = [finding for finding in findings if finding.status is not Status.PASS]
    if brief.facts.scenario_steps and not results:
        findings.append(
            Finding(
                criterion="nothing_expected",
                status=Status.UNKNOWN if flow.checks or not flow.steps else Status.FAIL,
                severity=Severity.CRITICAL,
                reasoning="No Then step's code can be followed to a check.",
                evidence=(brief.facts.scenario_steps[-1].evidence,),
            )
        )
    return Opinion(findings=tuple(findings))
