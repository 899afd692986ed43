"""The Oracle Critic by rules asks whether the checks would notice a fault in what the requirement promises."""

import re

from scoring.analysis.sentences import terms
from scoring.judging.briefs import Brief
from scoring.judging.rules.base import Rules, Said, passing_only_if_all_is_known
from scoring.judging.rules.claims import Claim
from scoring.judging.rules.earlier import ABOUT_NO_CHANGE, checks_that_all_held_before
from scoring.judging.rules.results import result_findings
from scoring.judging.rules.results.result import ONLY_THAT_IT_IS_THERE
from scoring.judging.rules.whole_page import ABOUT_SURVIVING, checks_only_of_the_whole_page
from scoring.model.data_flow import HOLE
from scoring.model.opinions import Opinion
from scoring.model.reviews import Severity, Status

ASKS_FOR_MORE = re.compile(rf"[:=\[{HOLE}]|[\w-]\.\w")

# These look at the whole test. Examples are its last step, keyword and all, and that step's code.
RULES = Rules[Brief]()
# These are for a test without Gherkin, whose words are its title. Examples are a title, and a script after a click.
RULES_ON_CODE = Rules[Brief]()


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


@RULES_ON_CODE.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("adds", "await expect(page.locator('body')).toBeVisible()"),
    fix="Check something that the action changes.",
)
def unrelated_to_the_action(brief: Brief) -> Said | None:
    """A test may well be about a page that outlives an input."""
    if not brief.facts or brief.facts.data_flow.has_gherkin or ABOUT_SURVIVING.search(brief.requirement):
        return None
    checks = checks_only_of_the_whole_page(brief.facts.data_flow)
    if checks:
        reasoning = "After its input it only checks that there is a page, so it passes if nothing happens."
        return Said(reasoning, [checks[-1].evidence])
    return None


@RULES_ON_CODE.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("the total is updated", "await expect(page.locator('#total')).toBeVisible()"),
    fix="Compare what the page shows with the value that it should have.",
)
def title_promises_more(brief: Brief) -> Said | None:
    if not brief.facts or brief.facts.data_flow.has_gherkin or not Claim(brief.requirement).promises_content:
        return None
    flow = brief.facts.data_flow
    own_steps = flow.changed(steps=flow.steps[1:])
    checks = [check for check in own_steps.checks if not check.flaw]
    if not checks or any(step.opaque for step in own_steps.steps):
        return None
    reads = [read for check in checks for read in check.reads]
    # A locator can ask for a state or a text itself, as `li.done` and `text=Saved` do.
    if all(read.aspect in ONLY_THAT_IT_IS_THERE and not ASKS_FOR_MORE.search(read.locator) for read in reads):
        reasoning = f"It is meant to show that `{brief.requirement}`, but only checks that elements are there."
        return Said(reasoning, [checks[-1].evidence])
    return None


@RULES_ON_CODE.add(
    Status.WARNING,
    Severity.MAJOR,
    example=(
        "undoes",
        "const pick = async () => { await expect(page.locator('li')).toBeVisible(); await page.click('li'); };\n"
        "await pick();\nawait page.click('#undo');",
    ),
    fix="End it with a check of the result.",
)
def last_action_unchecked(brief: Brief) -> Said | None:
    """A test with a check of its own may well end by tidying up."""
    if not brief.facts or brief.facts.data_flow.has_gherkin or not brief.facts.data_flow.steps:
        return None
    flow = brief.facts.data_flow
    last = flow.steps[-1]
    if last.type != "when" or last.checks or last.opaque or flow.hook_checks:
        return None
    if any(step.type == "then" for step in flow.steps):
        return None
    return Said("Its only checks are in helpers, and none follows its last action.", [last.evidence])


def review(brief: Brief) -> Opinion:
    assert brief.facts
    flow = brief.facts.data_flow
    findings = [*(RULES.first([brief]) or RULES_ON_CODE.first([brief])), *result_findings(flow)]
    return Opinion(findings=passing_only_if_all_is_known(findings, flow))
