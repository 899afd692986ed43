"""These rules are for a Then step whose check can fail, but lets wrong results through. The last finds no fault."""

import re
from itertools import takewhile

from scoring.analysis.sentences import NEGATION
from scoring.judging.rules.base import Rules, Said
from scoring.judging.rules.claims import resembles
from scoring.judging.rules.results.result import ONLY_THAT_IT_IS_THERE, Result
from scoring.model.data_flow import BEHAVIOUR_ATTRIBUTES, HOLE, ActionKind, CheckKind, Read, Source
from scoring.model.reviews import Severity, Status

HEADING = re.compile(r"(heading|h[1-6])( |$)")
# Zero is left out, since a check may ask for nothing instead.
ENDS_IN_A_NUMBER = re.compile(r"\b(?:is|be|equals?|shows?|reads?) [$€£]?([1-9]\d*(?:\.\d+)?)\W*$")
TYPING = (ActionKind.TYPE, ActionKind.CLEAR)


RULES = Rules[Result]()


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the name is "Ada"', "el('name').send_keys('Ada')\nassert el('name').get_attribute('value') == 'Ada'"),
    fix="Check what the application does with the value.",
)
def echoes_its_typing(result: Result) -> Said | None:
    actions = [action for step in result.flow.steps for action in step.actions]
    read = max(result.reads, key=lambda read: read.aspect == "value")
    if not result.flow.has_gherkin and _reads_more_than(read, result):
        return None  # a spare line does no harm, whereas a Then step is a claim of its own
    since_other_work = list(takewhile(lambda action: action.kind in TYPING, reversed(actions[: read.moment])))
    typed = [action.text for action in since_other_work if action.locator == read.locator and action.text]
    is_only_that = {other.locator for other in result.reads} == {read.locator} and read.aspect == "value"
    if is_only_that and typed and HOLE not in typed[0] and any(typed[0] in check.literals for check in result.checks):
        return Said(f"`{result.step.text}` reads back what the test typed, which takes no application.", result.quotes)
    return None


def _reads_more_than(read: Read, result: Result) -> bool:
    """Says whether a sound check looks elsewhere before the next action."""
    checks = (check for step in result.flow.steps for check in step.checks if not check.flaw)
    return any(other.moment == read.moment and other.locator != read.locator for one in checks for other in one.reads)


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=('the total is "32"', "assert el('total').is_displayed()"),
    fix="Compare what the page shows with the value in the step.",
)
def value_not_compared(result: Result) -> Said | None:
    counts = re.findall(r"\b(?:has|have|contains?|lists?|shows?) (?:exactly )?([1-9]\d*) ", result.claim.words)
    values = result.claim.expected_values
    if not values and result.aspects <= {"count", "presence"}:
        values = counts
    if not values and result.aspects <= {*ONLY_THAT_IT_IS_THERE, "text", "value"}:
        values = ENDS_IN_A_NUMBER.findall(result.claim.words)
    is_computed = Source.UNKNOWN in result.sources or ("style" in result.aspects and result.claim.state)
    is_refusal = re.search(r"\bnot\b", result.claim.words)  # the check may name what stands there instead
    is_in_other_words = result.claim.may_name_a_kind and any(any(check.literals) for check in result.assertions)
    if values and not (is_computed or is_refusal or is_in_other_words) and not any(map(result.compares, values)):
        return Said(
            f"The step expects `{values[0]}`, but no check of {result.observed} compares with it.", result.quotes
        )
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("the cart has\n| item |\n| Tea |", "assert el('cart').text"),
    fix="Compare each row of `context.table`, or `context.text`, with the page.",
)
def table_not_compared(result: Result) -> Said | None:
    cells = [cell for cell in result.step.table if cell]
    is_unclear = result.step.opaque or Source.UNKNOWN in result.sources or any(HOLE in r.locator for r in result.reads)
    compared = [text for check in result.checks for text in check.literals]
    if cells and not is_unclear and not any(resembles(cell, text) for cell in cells for text in compared):
        return Said(f"`{result.step.text}` comes with a table or a text, and no check compares with it.", result.quotes)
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
    example=("the count is doubled", "print(el('count').text)"),
    fix="Assert the result that the step names.",
)
def only_a_lookup(result: Result) -> Said | None:
    if result.rests_on_a_lookup:
        return Said(f"`{result.step.text}` finds an element, and asserts nothing about it.", result.quotes)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MAJOR,
    example=("the total is updated", "assert el('total').text != ''"),
    fix="Assert the exact value, or compare it with the value before the action.",
)
def any_value_passes(result: Result) -> Said | None:
    literals = {text for check in result.checks for text in check.literals} - {"", "0", "True", "False"}
    readings = {(read.locator, read.moment) for read in result.reads if read.aspect in ("text", "value")}
    reads_once = len(readings) <= 1 and not any(check.spans_a_pause for check in result.checks)
    is_shallow = result.aspects <= {*ONLY_THAT_IT_IS_THERE, "text", "value"} and not literals and reads_once
    is_exact = result.claim.expected_values or NEGATION.search(result.claim.words)
    if is_shallow and result.claim.promises_content and not is_exact:
        return Said(f"`{result.step.text}` passes for any content of {result.observed}.", result.quotes)
    return None


@RULES.add(
    Status.WARNING,
    Severity.MINOR,
    example=('the total is "32"', "assert context.total_after_the_click == '32'"),
    fix="Read the value again, unless it is gone by then.",
)
def read_before_the_last_action(result: Result) -> Said | None:
    acting = result.acting_steps
    if acting and result.was_read_before(acting[-1]):
        return Said(f"`{result.step.text}` checks {result.observed} as it was before the last action.", result.quotes)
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
