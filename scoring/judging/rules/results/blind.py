"""These rules are for a Then step whose check cannot be read, or says nothing of its result."""

import re

from scoring.analysis.rules import fix_for
from scoring.analysis.sentences import NEGATION, terms
from scoring.judging.rules.base import Rules, Said
from scoring.judging.rules.results.result import Result, assertions_first
from scoring.model.data_flow import ActionKind, Flaw, Source
from scoring.model.reviews import Severity, Status

WRITES_TEXT = re.compile(r"\.(textContent|innerText|innerHTML)\s*=[^=]")
HIDDEN = re.compile(r"\b(hidden|invisible|disappears?|not (be )?(visible|displayed|shown))\b")
ABSENCE = (
    r"\b(remov|delet|gone|lose|lost|differ|other|clear|chang|replac|instead|leav|left|fail|stop|refus|nobody|n?either)"
)
# Any other word before the value, as in "is more than" or "should omit", may turn the sense round.
AFFIRMS_A_VALUE = re.compile(
    r"\b(is|are|be|has|have|(become|contain|display|equal|include|list|read|say|see|show)s?)"
    r'( (the|a|an)( \w+){1,2})? ""'
)
SHOWN = re.compile(r"\b(is|are|be) (visible|displayed|shown)\b")
KINDS_OF_ELEMENT = terms("btn button class container div input section span wrapper")
FLAWS = {
    Flaw.CONSTANT: "its check cannot fail, whatever the application does",
    Flaw.SWALLOWED: "a handler swallows the failure of its check",
    Flaw.DROPPED: "the answer to its question is dropped",
    Flaw.UNFINISHED: "its assertion names a subject and says nothing of it",
    Flaw.LOCATOR: "a locator is true whether or not its element is there",
    Flaw.NOT_AWAITED: "nothing awaits its check",
}
COMPARING_NOTHING = {
    Flaw.LIST_OF_ANSWERS: "a list of comparisons is true whatever they give",
    Flaw.NO_MATCHER: "the expected value stands where a matcher belongs, and is taken for the message",
}

RULES = Rules[Result]()


@RULES.add(Status.UNKNOWN, Severity.INFO, example=("the total is right", "library.verify(context)"))
def out_of_sight(result: Result) -> Said | None:
    has_a_flawed_check = any(check.flaw for check in result.step.checks)
    shows_no_check = not result.checks or result.rests_on_a_lookup or (has_a_flawed_check and result.only_looks_up)
    is_unclear = (result.step.opaque and shows_no_check) or result.sources == {Source.UNKNOWN}
    if result.step.definition is None or is_unclear:
        return Said(f"What `{result.step.text}` checks is not in the code that can be read.", [result.step.evidence])
    return None


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=('each row is "done"', "assert [row.text == 'done' for row in d.find_elements(By.TAG_NAME, 'li')]"),
    fix="Assert the comparison itself.",
)
def compares_nothing(result: Result) -> Said | None:
    if result.only_looks_up and not result.claim.is_mere_presence:
        for check in result.step.checks:
            if check.flaw in COMPARING_NOTHING:
                reasoning = f"`{result.step.text}` passes for wrong values: {COMPARING_NOTHING[check.flaw]}."
                return Said(reasoning, [check.evidence, result.step.evidence])
    return None


@RULES.add(
    Status.FAIL, Severity.MAJOR, example=("the total is right", "assert True"), fix="Assert the result on the page."
)
def nothing_checked(result: Result) -> Said | None:
    flawed = assertions_first(check for check in result.step.checks if check.flaw in FLAWS)
    # Finding an element is some check, but not where the step's real check beside it is flawed.
    if not result.only_looks_up or (result.checks and not flawed):
        return None
    why = "its code has no check"
    evidence = result.step.definition
    fix = None
    if flawed and flawed[0].flaw:
        fix = fix_for(flawed[0])
        why = FLAWS[flawed[0].flaw]
        evidence = flawed[0].evidence
    when = "whenever its elements are found" if result.checks else "whatever happens"
    # In a script, a check that is not awaited still fails the test if that goes on for long enough.
    passes = "can pass" if flawed and flawed[0].flaw is Flaw.NOT_AWAITED else "passes"
    return Said(f"`{result.step.text}` {passes} {when}: {why}.", [evidence, result.step.evidence], fix)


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
    # What the page shows after it is opened again has been through the storage.
    reloads = Source.STORAGE in sources and result.has_reopened
    if may_show_it or pastes or media_properties or reloads:
        return None
    return Said(f"`{result.step.text}` is about {name}, but the check reads only {result.observed}.", result.quotes)


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=('the total is "3"', "assert context.total_before_the_click == '3'"),
    fix="Read the value again after the action.",
)
def read_before_the_action(result: Result) -> Said | None:
    acting = result.acting_steps
    if acting and result.was_read_before(acting[0]):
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
    check = result.sole_assertion
    if is_about_change and check and check.compares_with_itself and not check.literals:
        return Said(f"`{result.step.text}` compares two readings of the same moment.", result.quotes)
    return None


@RULES.add(
    Status.FAIL,
    Severity.MAJOR,
    example=('the total is "32"', "assert el('total').text != '32'"),
    fix="Turn the check round, or correct the step.",
)
def checks_the_opposite(result: Result) -> Said | None:
    check = result.sole_assertion
    if check is None:
        return None
    words = result.claim.words
    if re.fullmatch(r"(not )?(?!.*\b(and|or|if|not)\b).*\.is_displayed\(\)", check.expression):
        is_opposite = _is_of_the_named_element(result) and _denies_visibility(words, check.expression)
    else:
        is_plain = not re.search(ABSENCE, words) and not NEGATION.search(words) and not HIDDEN.search(words)
        is_opposite = (
            is_plain and bool(AFFIRMS_A_VALUE.search(words)) and result.claim.expected_values == [check.denies]
        )
    if is_opposite:
        return Said(f"The check is the opposite of `{result.step.text}`.", result.quotes)
    return None


def _is_of_the_named_element(result: Result) -> bool:
    """That the spinner is hidden is a fair sign that the results are shown, and so is a hidden `results-error`."""
    names = [terms(read.locator) - KINDS_OF_ELEMENT for read in result.reads if read.aspect == "visible"]
    return any(name and name <= terms(result.step.text) for name in names)


def _denies_visibility(words: str, expression: str) -> bool:
    if NEGATION.search(HIDDEN.sub("", words)):
        return False
    says_hidden = bool(HIDDEN.search(words))
    says_shown = bool(SHOWN.search(HIDDEN.sub("", words)))
    if expression.startswith("not "):
        return says_shown and not says_hidden
    return says_hidden and not says_shown
