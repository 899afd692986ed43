"""The Oracle Critic by rules asks whether the checks would notice a fault in what the requirement promises."""

from scoring.analysis.sentences import terms
from scoring.judging.briefs import Brief
from scoring.judging.rules.base import Rules, Said, passing_only_if_all_is_known
from scoring.judging.rules.earlier import ABOUT_NO_CHANGE, checks_that_all_held_before
from scoring.judging.rules.results import result_findings
from scoring.model.opinions import Opinion
from scoring.model.reviews import Severity, Status

# These look at the whole test. Examples are its last step, keyword and all, and that step's code.
RULES = Rules[Brief]()


@RULES.add(Status.FAIL, Severity.CRITICAL, example=("When I look", "pass"), fix="End it with a Then step that checks.")
def nothing_expected(brief: Brief) -> Said | None:
    if not brief.facts:
        return None
    flow = brief.facts.data_flow
    if flow.steps and not flow.checks and all(step.type != "then" and not step.opaque for step in flow.steps):
        if not flow.has_gherkin:
            return Said("The test has no check.", [flow.steps[-1].evidence], "End it with a check of the result.")
        return Said("The scenario has no Then step, and its code no check.", [flow.steps[-1].evidence])
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("Then the button is there", "assert el('add').is_displayed()"),
    fix="Check something that the action changes.",
)
def held_before_the_action(brief: Brief) -> Said | None:
    """A test may well be about something that stays as it was."""
    if not brief.facts:
        return None
    flow = brief.facts.data_flow
    words = " ".join([brief.requirement, *(step.text for step in flow.steps if flow.has_gherkin)])
    held = [] if ABOUT_NO_CHANGE.search(words) else checks_that_all_held_before(flow)
    if held:
        return Said("Every check held before the action already, so it passes if nothing happens.", [held[-1].evidence])
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=("Then the shop is open", "assert d.title == 'Shop'"),
    fix="Assert the result that the requirement promises.",
)
def beside_the_requirement(brief: Brief) -> Said | None:
    if not brief.facts or not brief.facts.data_flow.has_gherkin:  # a name has too few words to compare
        return None
    results = [step for step in brief.facts.data_flow.steps if step.type == "then"]
    checks = [check for step in results for check in step.checks if not check.flaw]
    seen = [*(step.text for step in results), *(read.locator for check in checks for read in check.reads)]
    wanted = terms(brief.requirement)
    if checks and wanted and not wanted & terms(" ".join(seen)):
        return Said("Nothing that the checks observe is named in the requirement.", [checks[-1].evidence])
    return None


def review(brief: Brief) -> Opinion:
    assert brief.facts
    flow = brief.facts.data_flow
    findings = [*RULES.first([brief]), *result_findings(flow)]
    return Opinion(findings=passing_only_if_all_is_known(findings, flow))
