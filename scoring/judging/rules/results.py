"""Whether a Then step's code observes the result that its sentence names. Both code reviews rest on this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from scoring.flow.facts import (
    BEHAVIOUR_ATTRIBUTES,
    HOLE,
    ActionKind,
    Check,
    CheckKind,
    DataFlow,
    Flaw,
    Read,
    Source,
    StepFlow,
)
from scoring.judging.rules.base import Rules, Said
from scoring.judging.rules.claims import Claim, resembles
from scoring.reviews import Evidence, Finding, Severity, Status
from scoring.sentences import NEGATION

ONLY_THAT_IT_IS_THERE = {"presence", "visible"}
WRITES_TEXT = re.compile(r"\.(textContent|innerText|innerHTML)\s*=[^=]")
HIDDEN = re.compile(r"\b(hidden|invisible|disappears?|not (be )?(visible|displayed|shown))\b")
ABSENCE = r"\b(remov|delet|gone|lose|lost|differ|other|clear|chang)"
SHOWN = re.compile(r"\b(is|are|be) (visible|displayed|shown)\b")
HEADING = re.compile(r"(heading|h[1-6])( |$)")
TYPING = (ActionKind.TYPE, ActionKind.CLEAR)
FLAWS = {
    Flaw.CONSTANT: "its check cannot fail, whatever the application does",
    Flaw.SWALLOWED: "a handler swallows the failure of its check",
    Flaw.DROPPED: "the answer to its question is dropped",
}


@dataclass(frozen=True)
class Result:
    step: StepFlow
    flow: DataFlow

    @cached_property
    def claim(self) -> Claim:
        return Claim(self.step.text)

    @cached_property
    def checks(self) -> list[Check]:
        """Those that can fail, assertions first."""
        sound = [check for check in self.step.checks if not check.flaw]
        return sorted(sound, key=lambda check: list(CheckKind).index(check.kind))

    @cached_property
    def reads(self) -> list[Read]:
        return [read for check in self.checks for read in check.reads]

    @cached_property
    def aspects(self) -> set[str]:
        return {read.aspect for read in self.reads}

    @property
    def assertions(self) -> list[Check]:
        return [check for check in self.checks if check.kind is CheckKind.ASSERTION]

    @property
    def sources(self) -> set[Source]:
        return {read.source for read in self.reads}

    @property
    def quotes(self) -> list[Evidence | None]:
        return [*(check.evidence for check in self.checks[:1]), self.step.evidence]

    @property
    def observed(self) -> str:
        return ", ".join(list(dict.fromkeys(f"`{read}`" for read in self.checks[0].reads))[:3])

    def compares(self, value: str) -> bool:
        texts = [text for check in self.checks for text in check.literals] + [read.locator for read in self.reads]
        return any(resembles(value, text) for text in texts)


# Examples are a Then step and its code, after a click.
RULES = Rules[Result]()


@RULES.add(Status.UNKNOWN, Severity.INFO, example=("the total is right", "library.verify(context)"))
def out_of_sight(result: Result) -> Said | None:
    is_unclear = (result.step.opaque and not result.checks) or result.sources == {Source.UNKNOWN}
    if result.step.definition is None or is_unclear:
        return Said(f"What `{result.step.text}` checks is not in the code that can be read.", [result.step.evidence])
    return None


@RULES.add(
    Status.FAIL, Severity.MAJOR, example=("the total is right", "assert True"), fix="Assert the result on the page."
)
def nothing_checked(result: Result) -> Said | None:
    flawed = [check for check in result.step.checks if check.flaw]
    # Finding an element is some check, but not where the step's real check beside it is a dud.
    if any(check.kind is not CheckKind.LOOKUP for check in result.checks) or (result.checks and not flawed):
        return None
    why = FLAWS[flawed[0].flaw] if flawed and flawed[0].flaw else "its code has no check"
    evidence = flawed[0].evidence if flawed else result.step.definition
    return Said(f"`{result.step.text}` passes whatever happens: {why}.", [evidence, result.step.evidence])


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=("it is saved", "d.execute_script('localStorage.setItem(1, 2)')\nassert js('localStorage.getItem(1)')"),
    fix="Let the application produce the value, and then read it.",
)
def reads_its_own_value(result: Result) -> Said | None:
    scripts = [action.text or "" for action in result.step.actions if WRITES_TEXT.search(action.text or "")]
    wrote_it = any(value in script for value in result.claim.expected_values for script in scripts)
    if wrote_it or all(source.set_by_the_test for source in result.sources):
        return Said(f"`{result.step.text}` reads back a value that the test itself set.", result.quotes)
    return None


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=("the name is in local storage", "assert el('name').text == 'Ada'"),
    fix="Observe it where it happens, through `execute_script` or a spy.",
)
def looks_in_the_wrong_place(result: Result) -> Said | None:
    if result.claim.channel is None or result.step.opaque:
        return None
    name, sources = result.claim.channel
    may_show_it = result.sources & {*sources, Source.SCRIPT, Source.UNKNOWN} or "script" in result.aspects
    pastes = Source.CLIPBOARD in sources and any(action.kind is ActionKind.TYPE for action in result.step.actions)
    media_properties = Source.MEDIA in sources and result.aspects & {"paused", "currentTime", "ended"}
    if may_show_it or pastes or media_properties:
        return None
    return Said(f"`{result.step.text}` is about {name}, but the check reads only {result.observed}.", result.quotes)


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=('the total is "3"', "assert context.total_before_the_click == '3'"),
    fix="Read the value again after the action.",
)
def read_before_the_action(result: Result) -> Said | None:
    earlier = takewhile(lambda step: step is not result.step, result.flow.steps)
    acting = [step for step in earlier if step.type == "when" and step.actions]
    is_stale = acting and all(read.moment <= acting[-1].moment for read in result.reads)
    if is_stale and Source.UNKNOWN not in result.sources and not result.aspects <= ONLY_THAT_IT_IS_THERE:
        return Said(f"`{result.step.text}` checks {result.observed} as it was before the action.", result.quotes)
    return None


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=("the total is unchanged", "before = el('total').text\nassert el('total').text == before"),
    fix="Read the first value before the action.",
)
def compares_with_itself(result: Result) -> Said | None:
    is_about_change = re.search(r"\b(unchanged|the same|not change)\b", result.claim.words)
    if len(result.assertions) == 1 and is_about_change and "==" in (check := result.assertions[0]).expression:
        is_one_reading = len(check.reads) == 1 and check.reads[0].source is Source.PAGE
        if is_one_reading and not check.literals and check.reads[0].aspect in ("text", "value"):
            return Said(f"`{result.step.text}` compares two readings of the same moment.", result.quotes)
    return None


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=('the total is "32"', "assert el('total').text != '32'"),
    fix="Turn the check round, or correct the step.",
)
def checks_the_opposite(result: Result) -> Said | None:
    if len(result.assertions) != 1 or re.search(r"\b(and|or|if)\b", expression := result.assertions[0].expression):
        return None
    words = result.claim.words
    denies = expression.startswith("not ") != bool(re.search(r" (!=|not in) ", expression))
    if expression.endswith(".is_displayed()"):
        says_hidden, says_shown = HIDDEN.search(words), SHOWN.search(words)
        is_plain = not NEGATION.search(HIDDEN.sub("", words))
        is_opposite = is_plain and bool(says_shown and not says_hidden if denies else says_hidden)
    else:
        states_it = any(value in result.assertions[0].literals for value in result.claim.expected_values)
        is_opposite = denies and states_it and not re.search(ABSENCE, words) and not NEGATION.search(words)
    return Said(f"The check is the opposite of `{result.step.text}`.", result.quotes) if is_opposite else None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the name is "Ada"', "el('name').send_keys('Ada')\nassert el('name').get_attribute('value') == 'Ada'"),
    fix="Check what the application does with the value.",
)
def echoes_its_typing(result: Result) -> Said | None:
    actions = [action for step in result.flow.steps for action in step.actions]
    read = max(result.reads, key=lambda read: read.aspect == "value")
    since_other_work = list(takewhile(lambda action: action.kind in TYPING, reversed(actions[: read.moment])))
    typed = [action.text for action in since_other_work if action.locator == read.locator and action.text]
    is_only_that = {other.locator for other in result.reads} == {read.locator} and read.aspect == "value"
    if is_only_that and typed and HOLE not in typed[0] and any(typed[0] in check.literals for check in result.checks):
        return Said(f"`{result.step.text}` reads back what the test typed, which takes no application.", result.quotes)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the total is "32"', "assert el('total').is_displayed()"),
    fix="Compare what the page shows with the value in the step.",
)
def value_not_compared(result: Result) -> Said | None:
    counts = re.findall(r"\b(?:has|have|contains?|lists?|shows?) (?:exactly )?([1-9]\d*) ", result.claim.words)
    values = result.claim.expected_values or (counts if result.aspects <= {"count", "presence"} else [])
    is_computed = Source.UNKNOWN in result.sources or ("style" in result.aspects and result.claim.state)
    is_refusal = re.search(r"\bnot\b", result.claim.words)  # the check may name what stands there instead
    if values and not (is_computed or is_refusal) and not any(map(result.compares, values)):
        return Said(
            f"The step expects `{values[0]}`, but no check of {result.observed} compares with it.", result.quotes
        )
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("a table of products is shown", "assert d.find_element(By.TAG_NAME, 'h1').text == 'Products'"),
    fix="Assert the content that the step names, not the heading above it.",
)
def only_a_heading(result: Result) -> Said | None:
    if result.claim.is_about_content and all(HEADING.match(read.locator) for read in result.reads):
        return Said(f"`{result.step.text}` passes for any content under the heading that it reads.", result.quotes)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("the box is checked", "assert el('box').is_displayed()"),
    fix="Assert the state that the step names.",
)
def state_not_observed(result: Result) -> Said | None:
    # A locator can ask for the state itself, as `input:checked` and `.active` do.
    asks_by_locator = any(sign in read.locator.rpartition("]")[2] for read in result.reads for sign in (":", ".", HOLE))
    is_idle = result.aspects <= ONLY_THAT_IT_IS_THERE | BEHAVIOUR_ATTRIBUTES
    if result.claim.state and is_idle and not asks_by_locator:
        state = result.claim.state
        return Said(
            f"The step says how something is {state}, but the check reads only {result.observed}.", result.quotes
        )
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("the total is updated", "assert el('total').text != ''"),
    fix="Assert the exact value, or compare it with the value before the action.",
)
def any_value_passes(result: Result) -> Said | None:
    literals = {text for check in result.checks for text in check.literals} - {"", "0", "True", "False"}
    reads_once = len({(read.locator, read.moment) for read in result.reads if read.aspect in ("text", "value")}) <= 1
    is_shallow = result.aspects <= {*ONLY_THAT_IT_IS_THERE, "text", "value"} and not literals and reads_once
    is_exact = result.claim.expected_values or NEGATION.search(result.claim.words)
    if is_shallow and result.claim.promises_content and not is_exact:
        return Said(f"`{result.step.text}` passes for any content of {result.observed}.", result.quotes)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=('the element with data-testid "total" shows "3"', "assert el('count').text == '3'"),
    fix="Read the element that the step names.",
)
def other_element(result: Result) -> Said | None:
    locators = " ".join(read.locator for read in result.reads)
    named = result.claim.test_ids
    if named and result.sources == {Source.PAGE} and HOLE not in locators and not any(n in locators for n in named):
        return Said(f"The step names `{named[0]}`, but the check reads {result.observed}.", result.quotes)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=("each row is done", "for row in d.find_elements(By.TAG_NAME, 'li'):\n    assert row.text == 'done'"),
    fix="Assert first that there is something to check.",
)
def may_be_skipped(result: Result) -> Said | None:
    assertions = result.assertions
    waits_for_them = any(check.kind is CheckKind.WAIT for check in result.checks)
    if assertions and all(check.skippable for check in assertions) and not waits_for_them:
        return Said(f"The check of `{result.step.text}` does not run if nothing is found.", result.quotes)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=('the count is "1"', "assert '1' in el('count').text"),
    fix="Compare the whole value.",
)
def loose_containment(result: Result) -> Said | None:
    assertions = result.assertions
    if assertions and all(check.loose for check in assertions):
        return Said(
            f"`{result.step.text}` also passes for wrong values, since it only looks for one text in another.",
            result.quotes,
        )
    return None


@RULES.add(Status.PASS, Severity.INFO, example=('the total is "32"', "assert el('total').text == '32'"))
def observes_the_result(result: Result) -> Said:
    compared = [value for value in result.claim.expected_values if result.compares(value)]
    against = f" and compares it with `{compared[0]}`" if compared else ""
    return Said(f"For `{result.step.text}`, the check reads {result.observed}{against}.", result.quotes)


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
    # A first step such as "the system fetches the rate" only leads up to the result.
    is_concrete = bool(first.claim.channel or first.claim.expected_values) and not NEGATION.search(first.claim.words)
    return all_blind or (findings[0].status is Status.FAIL and is_concrete)


def passing_only_if_all_is_known(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """A part that passes does not pass the whole."""
    is_unsure = any(finding.status is Status.UNKNOWN for finding in findings)
    return tuple(finding for finding in findings if not (is_unsure and finding.status is Status.PASS))
