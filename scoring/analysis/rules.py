"""These are the robustness rules. A critical FAIL makes the dimension 0; any warning makes it 0.5."""

import re
from collections.abc import Callable, Iterator

from scoring.analysis.analysis import Analysis
from scoring.analysis.sentences import named_test_ids
from scoring.analysis.steps.binding import explain_unbound
from scoring.model.data_flow import HOLE, Check, CheckKind, Flaw, Source, StepFlow
from scoring.model.reviews import Evidence, Finding, Severity, Status

NAMES_A_DIALOG = re.compile(r"\b(alert|dialog|confirm|prompt|pop-?up)", re.IGNORECASE)
SPEAKS_OF_CHECKING = re.compile(r"\b(verif|validat|assert|ensure|expect|should)", re.IGNORECASE)
UNCALLED_METHOD = re.compile(r"\.(is_displayed|is_enabled|is_selected)$")
FLAWS = {
    Flaw.CONSTANT: (
        "constant_assertion",
        "The assertion cannot fail, whatever the application does.",
        "Assert on a value read from the page.",
    ),
    Flaw.SWALLOWED: (
        "swallowed_check",
        "A handler catches the failure of this check and drops it.",
        "Remove the handler, or raise again from it.",
    ),
    Flaw.DROPPED: (
        "dropped_result",
        "The result is True or False, and nothing looks at it.",
        "Put `assert` before it.",
    ),
    Flaw.UNFINISHED: (
        "unfinished_assertion",
        "The assertion names its subject, and nothing that should hold of it.",
        "Call a matcher that compares it with what it should be.",
    ),
    Flaw.LOCATOR: (
        "asserted_locator",
        "A locator only describes an element, and is true whether or not there is one.",
        "Write `expect(locator).to_be_visible()`, or compare its text.",
    ),
    Flaw.NOT_AWAITED: (
        "never_awaited",
        "Nothing awaits the call, so the test does not wait for its check.",
        "Put `await` before it.",
    ),
    Flaw.LIST_OF_ANSWERS: (
        "list_of_answers",
        "A list of comparisons is true whatever they give, unless it is empty.",
        "Put `all(...)` or `any(...)` around it.",
    ),
    Flaw.NO_MATCHER: (
        "missing_matcher",
        "The expected value is taken for the message, so nothing is compared with it.",
        "Put a matcher around it, such as `equal_to(...)`.",
    ),
}


def fix_for(check: Check) -> str:
    assert check.flaw
    if check.flaw is Flaw.CONSTANT and (method := UNCALLED_METHOD.search(check.expression)):
        return f"Call the method: write `{method[1]}()`."
    _, _, fix = FLAWS[check.flaw]
    return fix


def failure(criterion: str, reasoning: str, fix: str, *evidence: Evidence) -> Finding:
    return Finding(
        criterion=criterion,
        status=Status.FAIL,
        severity=Severity.CRITICAL,
        reasoning=reasoning,
        suggested_fix=fix,
        evidence=evidence,
    )


def warning(severity: Severity, criterion: str, reasoning: str, fix: str, *evidence: Evidence) -> Finding:
    changes = {"status": Status.WARNING, "severity": severity}
    return failure(criterion, reasoning, fix, *evidence).model_copy(update=changes)


def ambiguous_definitions(test: Analysis) -> Iterator[Finding]:
    for earlier, later in test.ambiguous:
        yield failure(
            "ambiguous_definition",
            f"{earlier} also matches the later {later}, so Behave loads no step at all.",
            "Remove one of them, or define the more specific one first.",
            earlier.evidence,
            later.evidence,
        )


def unbound_steps(test: Analysis) -> Iterator[Finding]:
    for step in test.unbound:
        if test.definitions.open_ended:
            yield Finding(
                criterion="missing_step",
                status=Status.UNKNOWN,
                severity=Severity.INFO,
                reasoning=f"`{step}` may be defined by a library or by code that has to run.",
                evidence=(step.evidence,),
            )
        else:
            cure, meant = explain_unbound(step, test.definitions)
            evidence = [step.evidence, meant.evidence] if meant else [step.evidence]
            yield failure("missing_step", f"No definition matches `{step}`.", cure, *evidence)


def no_then_step(test: Analysis) -> Iterator[Finding]:
    steps = test.scenario.steps
    if any(step.type == "then" for step in steps) or not test.flow.has_gherkin:
        return
    checking = [step.evidence for step in test.flow.steps if step.type == "when" and _is_a_check(step)]
    if checking:
        yield warning(
            Severity.MINOR,
            "check_as_a_when_step",
            "The scenario has no Then step, so its check reads like an action.",
            "Start the step that checks the result with Then.",
            checking[-1],
        )
    else:
        yield failure(
            "no_then_step",
            "The scenario never says what should happen.",
            "End it with a Then step.",
            *(step.evidence for step in steps[-1:]),
        )


def _is_a_check(step: StepFlow) -> bool:
    kinds = {check.kind for check in step.checks if not check.flaw}
    may_fail = bool(kinds or step.opaque)
    return CheckKind.ASSERTION in kinds or (may_fail and bool(SPEAKS_OF_CHECKING.search(step.text)))


def no_oracle(test: Analysis) -> Iterator[Finding]:
    outcomes = [step for step in test.flow.steps if step.type == "then"]
    if not test.flow.has_gherkin:
        outcomes = outcomes or list(test.flow.steps[-1:])
    if not outcomes or test.unbound:
        return
    if any(not check.flaw or check.flaw.may_fail for check in test.flow.checks):
        return
    if any(_expects_a_dialog(step) for step in outcomes):
        return
    unclear = [step.evidence for step in outcomes if step.opaque]
    if unclear:
        yield Finding(
            criterion="no_oracle",
            status=Status.UNKNOWN,
            severity=Severity.INFO,
            reasoning="No check is in sight, but the test calls code that cannot be read where it expects a result.",
            evidence=tuple(unclear),
        )
    else:
        yield warning(
            Severity.MAJOR,
            "no_oracle",
            "The test's code has no check that can fail.",
            "Assert the expected result in the Then step." if test.flow.has_gherkin else "Assert the expected result.",
            *(step.evidence for step in outcomes),
        )


def _expects_a_dialog(step: StepFlow) -> bool:
    """Turning to a dialog raises where there is none, which checks a step that speaks of one."""
    turns_to_one = any(Source.DIALOG in check.sources and not check.flaw for check in step.checks)
    return turns_to_one and bool(NAMES_A_DIALOG.search(step.text))


def flawed_checks(test: Analysis) -> Iterator[Finding]:
    sound = {check.evidence for check in test.flow.checks if not check.flaw}
    sound |= {check.evidence for step in test.flow.steps for check in step.checks if _guards_its_input(check, step)}
    for flaw, (criterion, reasoning, _) in FLAWS.items():
        flawed = [check for check in test.flow.checks if check.flaw is flaw and check.evidence not in sound]
        if flawed:
            evidence = dict.fromkeys(check.evidence for check in flawed)
            yield warning(Severity.MAJOR, criterion, reasoning, fix_for(flawed[0]), *evidence)


def _guards_its_input(check: Check, step: StepFlow) -> bool:
    """`assert role in USERS` in a step that logs in is there for the scenario's writer, not for the application."""
    is_of_an_input = " in " in check.expression or re.fullmatch(r"[a-z_]\w*", check.expression)
    if check.flaw is not Flaw.CONSTANT or check.reads or not is_of_an_input:
        return False
    later = step.checks[step.checks.index(check) :]
    return step.type != "then" or any(other.kind is CheckKind.ASSERTION and not other.flaw for other in later)


def self_supplied_payload(test: Analysis) -> Iterator[Finding]:
    for check in test.flow.assertions:
        if Source.OWN_PAYLOAD in check.sources:
            yield warning(
                Severity.MAJOR,
                "self_supplied_payload",
                "The script reads back drag data that it set itself.",
                "Dispatch the event with an empty DataTransfer, and read what the application put there.",
                check.evidence,
            )


def fixed_sleeps(test: Analysis) -> Iterator[Finding]:
    is_selenium = any(dotted.startswith("selenium") for module in test.modules for dotted in module.imports.values())
    if test.fixed_sleeps:
        yield warning(
            Severity.MINOR,
            "fixed_sleep",
            "A fixed sleep is too long on a fast machine and too short on a busy one.",
            f"Wait for the condition with {'WebDriverWait' if is_selenium else '`expect`, or the like'}.",
            *test.fixed_sleeps,
        )


def unused_test_ids(test: Analysis) -> Iterator[Finding]:
    for step, definition in test.bindings.items():
        if definition is None:
            continue
        for test_id in named_test_ids(step.text):
            is_argument = test_id not in definition.pattern
            if not is_argument and not _code_mentions(test, test_id) and not _code_builds(test, test_id):
                yield warning(
                    Severity.MINOR,
                    "unused_test_id",
                    f"The step names the test id `{test_id}`, which the code never uses.",
                    "Locate the element by that id, or correct the step.",
                    step.evidence,
                )


def _code_mentions(test: Analysis, text: str) -> bool:
    """The text may stand anywhere but in a step's pattern, so that constants and page objects count."""
    in_patterns = sum(definition.pattern.count(text) for definition in test.definitions.known)
    return sum(module.source.count(text) for module in test.modules) > in_patterns


def _code_builds(test: Analysis, test_id: str) -> bool:
    """Returns whether a locator leads to the id, as `row-{n}` and `[data-testid^='row-']` lead to `row-3`."""
    stem = re.sub(r"[A-Za-z0-9]+$", "", test_id)
    return bool(stem) and any(re.search(f"{re.escape(stem)}[{HOLE}'\"]", found) for found in test.locators)


RULES: tuple[Callable[[Analysis], Iterator[Finding]], ...] = (
    ambiguous_definitions,
    unbound_steps,
    no_then_step,
    no_oracle,
    flawed_checks,
    self_supplied_payload,
    fixed_sleeps,
    unused_test_ids,
)
