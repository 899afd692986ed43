"""These rules find the causes that the run itself shows."""

import re

from scoring.causes.attribution.base import PROVED, TIED, AttributionRules, Found, observed
from scoring.causes.attribution.case import Case
from scoring.causes.attribution.origins import Origin
from scoring.causes.grounding.review import first_mention
from scoring.causes.grounding.selectors import Ground
from scoring.model.runs import Cause
from scoring.model.source import name_of

MISTAKES = ("ImportError", "InvalidSelectorException", "ModuleNotFoundError", "NameError", "ReferenceError")
MISUSE = re.compile(r"'(WebDriver|WebElement)' object has no attribute|'(str|dict)' object is not callable")
STORED_PICTURE = re.compile(r"toHaveScreenshot|Screenshot comparison failed|pixels \(ratio|snapshot doesn't exist")

RULES = AttributionRules()
AFTER_CONFIRMATION = AttributionRules()


@RULES.add(Origin.NO_FAILURE, PROVED)
def passed(case: Case) -> Found | None:
    if case.run.passed:
        return Found("The test passed.", None)
    return None


@RULES.add(Origin.EVALUATOR_ISSUE, PROVED)
def runner_broke(case: Case) -> Found | None:
    if case.run.cause is Cause.RUNNER:
        return Found("e2eval's own worker broke.", "Add --resume to try again.", [observed(case.failure)])
    return None


@RULES.add(Origin.EVALUATOR_ISSUE, PROVED)
def memory_cap_reached(case: Case) -> Found | None:
    if case.run.cause is Cause.OUT_OF_MEMORY:
        return Found(case.failure.message, "Raise --max-test-memory if it really needs more.", [observed(case.failure)])
    return None


@RULES.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def package_missing(case: Case) -> Found | None:
    if case.run.cause is Cause.MISSING_PACKAGE:
        return Found(
            case.failure.message,
            "Install it for the Python that runs the tests (--python), and add --resume.",
            [observed(case.failure)],
        )
    return None


@RULES.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def browser_broke(case: Case) -> Found | None:
    if case.run.cause is Cause.BROWSER:
        return Found(case.failure.message, "Mend the browser, and add --resume.", [observed(case.failure)])
    return None


@RULES.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def application_down(case: Case) -> Found | None:
    if case.run.cause is Cause.APPLICATION:
        return Found(case.failure.message, "Mend the server, and add --resume.", [observed(case.failure)])
    return None


@RULES.add(Origin.EVALUATOR_ISSUE, PROVED)
def other_browser(case: Case) -> Found | None:
    if case.run.cause is Cause.OTHER_BROWSER:
        return Found(case.failure.message, "Add --force-chrome.", [observed(case.failure)])
    return None


@RULES.add(Origin.TEST_DEFECT, PROVED)
def does_not_parse_or_bind(case: Case) -> Found | None:
    if not case.facts.gates and case.run.cause is not Cause.UNDEFINED_STEP:
        return None
    reasoning = "The test does not parse or bind, so it cannot pass on any application."
    for finding in case.facts.loading_failures:
        return Found(reasoning, finding.suggested_fix, finding.evidence)
    return Found(reasoning, "Define each of its steps.", [observed(case.failure)])


@RULES.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def written_for_older_selenium(case: Case) -> Found | None:
    if case.failure.exception == "AttributeError" and re.search(r"find_elements?_by_", case.failure.message):
        reasoning = "The test calls a method that Selenium 4.3 removed."
        return Found(reasoning, "Write `find_element(By.ID, ...)` and the like instead.", [observed(case.failure)])
    return None


@RULES.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def variable_not_passed(case: Case) -> Found | None:
    reads_one = any("environ[" in (evidence.quote or "") for evidence in case.failure_evidence)
    if case.failure.exception == "KeyError" and reads_one:
        reasoning = f"The test reads the environment variable {case.failure.message}, which step code does not get."
        advice = "Pass it with --env NAME." if case.is_served else "Give it a default with `os.environ.get`."
        return Found(reasoning, advice, [observed(case.failure)])
    return None


@RULES.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def snapshot_not_matched(case: Case) -> Found | None:
    if STORED_PICTURE.search(case.failure.message):
        reasoning = "Its stored snapshot is missing, or is a picture that this Chrome does not draw alike."
        advice = "Store snapshots for this system, and give the browser that made them with --chrome."
        return Found(reasoning, advice, [observed(case.failure)])
    return None


@RULES.add(Origin.EVALUATOR_ISSUE, PROVED)
def stopped_by_confinement(case: Case) -> Found | None:
    if case.failure.exception == "OSError" and re.search("Read-only file system|File too large", case.failure.message):
        reasoning = f"The test wrote outside its workspace, or more than it may: `{case.failure.first_line}`."
        return Found(reasoning, "Write only in the working folder, or use --confine off.", [observed(case.failure)])
    return None


@RULES.add(Origin.TEST_DEFECT, PROVED)
def mistake_in_step_code(case: Case) -> Found | None:
    if case.failure.exception in MISTAKES or MISUSE.match(case.failure.message):
        reasoning = f"The step code itself is wrong: `{case.failure.exception}: {case.failure.first_line}`."
        return Found(reasoning, "Correct that line.", [observed(case.failure)])
    return None


@AFTER_CONFIRMATION.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def tab_crashed(case: Case) -> Found | None:
    if case.run.cause is Cause.TAB_CRASHED:
        return Found("The browser's tab crashed.", "Give the browser more memory, or lower --workers.")
    return None


@AFTER_CONFIRMATION.add(Origin.INDETERMINATE, 0)
def skipped_itself(case: Case) -> Found | None:
    if not case.run.failed:
        return Found(
            f"The test skipped itself. {case.run.skip_reason or ''}".strip(),
            "If it should run here, remove what skips it.",
        )
    return None


@AFTER_CONFIRMATION.add(Origin.TEST_DEFECT, PROVED)
def context_never_set(case: Case) -> Found | None:
    missing = re.match(r"'Context' object has no attribute '(\w+)'", case.failure.message)
    code = "\n".join(case.test.project.files.values())
    if missing and not re.search(rf"\.{missing[1]}\b[\w.,\s]*=[^=]|setattr|as \w+\.{missing[1]}\b", code):
        return Found(f"No step or hook sets `context.{missing[1]}`.", "Set it before it is read.")
    return None


def _absent_anchor(case: Case, ground: Ground) -> str | None:
    lookup = case.missing_element
    for selector in case.selectors:
        if lookup and selector.selector == lookup.value and selector.ground is ground:
            return selector.anchor
    return None


@AFTER_CONFIRMATION.add(Origin.CONTRACT_OR_DATASET_MISMATCH, TIED)
def required_element_absent(case: Case) -> Found | None:
    if anchor := _absent_anchor(case, Ground.REQUIRED_BUT_ABSENT):
        reasoning = f"The requirement names `{anchor}`, but the application has no such element."
        advice = "Add it to the application, or correct the requirement."
        return Found(reasoning, advice, [first_mention(case.test, name_of(anchor))])
    return None


@AFTER_CONFIRMATION.add(Origin.TEST_DEFECT, TIED)
def invented_locator(case: Case) -> Found | None:
    if anchor := _absent_anchor(case, Ground.INVENTED):
        reasoning = f"The test looks for `{anchor}`, which is not in the source, the page or the requirement."
        return Found(reasoning, "Use a locator that the application has.", [first_mention(case.test, name_of(anchor))])
    return None


@AFTER_CONFIRMATION.add(Origin.ENVIRONMENT_ISSUE, PROVED)
def setup_failed(case: Case) -> Found | None:
    """The hook is shared, and often needs something of the machine, so the scenario is not blamed."""
    if not case.failure.is_in_setup:
        return None
    error = ": ".join(filter(None, [case.failure.exception, case.failure.first_line]))
    reasoning = f"The hook `{case.failure.hook}` failed with `{error}`, so the scenario could not run."
    return Found(reasoning, f"Mend `{case.failure.hook}` first: {error}", [observed(case.failure)])
