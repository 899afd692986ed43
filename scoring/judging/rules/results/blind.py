"""Rules for a Then step whose check cannot be read, or says nothing of its result."""

import re
from itertools import takewhile

from scoring.flow.facts import (
    ActionKind,
    CheckKind,
    Flaw,
    Source,
)
from scoring.judging.rules.base import Rules, Said
from scoring.judging.rules.results.result import ONLY_THAT_IT_IS_THERE, Result
from scoring.reviews import Severity, Status
from scoring.sentences import NEGATION

WRITES_TEXT = re.compile(r"\.(textContent|innerText|innerHTML)\s*=[^=]")
HIDDEN = re.compile(r"\b(hidden|invisible|disappears?|not (be )?(visible|displayed|shown))\b")
ABSENCE = r"\b(remov|delet|gone|lose|lost|differ|other|clear|chang)"
SHOWN = re.compile(r"\b(is|are|be) (visible|displayed|shown)\b")
FLAWS = {
    Flaw.CONSTANT: "its check cannot fail, whatever the application does",
    Flaw.SWALLOWED: "a handler swallows the failure of its check",
    Flaw.DROPPED: "the answer to its question is dropped",
}

RULES = Rules[Result]()


@RULES.add(Status.UNKNOWN, Severity.INFO, example=("the total is right", "library.verify(context)"))
def out_of_sight(result: Result) -> Said | None:
    shows_no_check = not result.checks or result.rests_on_a_lookup
    is_unclear = (result.step.opaque and shows_no_check) or result.sources == {Source.UNKNOWN}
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
