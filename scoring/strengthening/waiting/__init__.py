"""A fixed sleep becomes a wait for what the page did during it. Where the page did nothing, the sleep just goes."""

import ast
import re
from collections.abc import Iterator, Sequence

from scoring.analysis.sentences import unquoted
from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.model.observations import Sleep
from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.finding import find
from scoring.strengthening.pages.page import are_nested, split_fact
from scoring.strengthening.placing.step_body import is_sleep, polling_in
from scoring.strengthening.promises import Pin
from scoring.strengthening.reading.source import has_its_lines, indent_of, line_after, written
from scoring.strengthening.statements import is_negated
from scoring.strengthening.waiting.conditions import conditions_of, wait_for
from scoring.strengthening.waiting.intervals import Interval, interval_of
from scoring.strengthening.wanted import pin_of
from scoring.strengthening.writers import writer_for

# In such a step, the time that passes is the point.
DURATION = re.compile(r"\d\s?m?s\b|\b(secs?|(milli)?seconds|minutes?)\b|(\d\W*|\b(a|one) )second\b", re.IGNORECASE)
ABOUT_WAITING = re.compile(r"\s*(#|//).*\b(wait|sleep|allow|pause|time|delay|let|give)", re.IGNORECASE)
TIMERS = re.compile(r"set(Timeout|Interval)")
DENIES = re.compile(r"\bnot[ ._]|hidden|count\(0\)|falsy|false|== 0|empty", re.IGNORECASE)
WAITS_BY_ITSELF = re.compile(
    r"(await )?(expect\((?!await).*\)\s*\.\s*to_?(have|be|contain)\w+|.*\.(click|fill|check|hover|select_?option))\(",
    re.IGNORECASE | re.DOTALL,
)


def sleeps(group: Group) -> Iterator[Change]:
    for module, function, tests in group.functions():
        for node, block in _sleeps_in(function, module):
            met = [(each, sleep) for each in tests for sleep in _as_met_by(each, node, function, module)]
            if not met or any(_is_meant(*found) for found in met):
                continue
            is_alone = all(is_sleep(other, module) or _is_docstring(other) for other in block)
            intervals = [interval_of(*found, whole_action=is_alone) for found in met]
            place = Place(file=module.path, line=node.lineno)
            reason = _why_needless(intervals, node, block, function, module)
            if reason and not is_alone and not any(map(_must_let_time_pass, intervals)):
                yield Change(ChangeKind.SLEEP, place, (_removal(node, block, module),), reason, keys_of(tests))
            elif not reason and (block is function.body or not is_alone):
                yield from _as_a_wait(node, function, module, intervals, keys_of(tests))


def _why_needless(
    intervals: Sequence[Interval], node: ast.stmt, block: list[ast.stmt], function: Function, module: Module
) -> str | None:
    ends_a_step = bool(function.decorator_list) and node is function.body[-1]
    if ends_a_step and all(each.test.step_after(each.moment) is None for each in intervals):
        return "Nothing comes after this sleep."
    if not any(interval.changed for interval in intervals):
        return "The page did nothing during this sleep."
    if all(_is_awaited_anyway(interval, node, block, function, module) for interval in intervals):
        return "The next statement waits by itself for what the page did during this sleep."
    return None


def _removal(sleep: ast.stmt, block: list[ast.stmt], module: Module) -> Splice:
    """A sleep takes its comment with it and, at the end of a block, the blank line above."""
    start = sleep.lineno
    if ABOUT_WAITING.match(module.lines[start - 2]):
        start -= 1
    if sleep is block[-1] and not module.lines[start - 2].strip():
        start -= 1
    return Splice(module.path, start, line_after(sleep))


def _sleeps_in(function: Function, module: Module) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    """Yields each fixed sleep with its block. One that paces a loop which polls is no fixed sleep."""
    pacing = polling_in(function)
    for parent in (function, *walk_scope(function)):
        for block in (getattr(parent, field, None) for field in ("body", "orelse", "finalbody")):
            if not isinstance(block, list):
                continue
            for node in block:
                if is_sleep(node, module) and has_its_lines(node, module) and node not in pacing:
                    yield node, block


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _as_met_by(test: InspectedTest, node: ast.stmt, function: Function, module: Module) -> list[Sleep]:
    """A sleep of Playwright's is known only by its step, so the step's own code must account for all of them."""
    noted = test.runs.first.sleeps
    met = [sleep for sleep in noted if sleep.place == Place(file=module.path, line=node.lineno)]
    for moment in test.steps:
        unplaced = [sleep for sleep in noted if sleep.place is None and sleep.steps_done == moment]
        code = test.code_at(moment) if unplaced else None
        if code and (code.module.path, code.function.lineno) == (module.path, function.lineno):
            own = [each for each in code.statements if is_sleep(each, module) and "imeout" in written(each, module)]
            if len(own) == len(unplaced):
                met += [sleep for each, sleep in zip(own, unplaced, strict=True) if each.lineno == node.lineno]
    return met


def _is_meant(test: InspectedTest, sleep: Sleep) -> bool:
    """All sleeps from the action on add up to the time that a later step speaks of."""
    own = test.steps.get(sleep.steps_done)
    if own is None:
        return True
    if not test.test.has_gherkin:
        return False
    if own.type == "given":
        return bool(DURATION.search(own.text))
    timed = [step for at, step in test.steps.items() if at >= sleep.steps_done]
    return any(DURATION.search(step.text) for step in timed)


def _is_awaited_anyway(
    interval: Interval, node: ast.stmt, block: list[ast.stmt], function: Function, module: Module
) -> bool:
    """Playwright waits for an element to be there, and an assertion of its own also for the element to change."""
    test = interval.test
    following = next(iter(block[block.index(node) + 1 :]), None)
    if not (test.uses_playwright and following and WAITS_BY_ITSELF.match(written(following, module))):
        return False
    locator = next(test.scope(module, function, following.lineno).locators_in(following), None)
    if locator is None:
        return False
    before = [place for place in find(locator, interval.before) if interval.before.is_visible(place)]
    after = [place for place in find(locator, interval.after) if interval.after.is_visible(place)]
    if "expect" not in written(following, module) or len(before) != len(after):
        return len(before) != len(after)
    is_of_a_value = re.search("text|value", written(following, module).rpartition(").")[2], re.IGNORECASE)
    return bool(is_of_a_value) and are_nested(after, [split_fact(fact)[0] for fact in interval.changed])


def _must_let_time_pass(interval: Interval) -> bool:
    """A test has to, to show that nothing happens later, or for a server to do what no page shows."""
    test = interval.test
    if interval.follows_a_request and not interval.changed and not test.test.is_record:
        return True
    following = [at for at, step in test.steps.items() if at >= interval.moment and step.type == "then"]
    outcomes = test.outcomes_around(following[0]) if following else []
    said = [test.steps[at].text for at in outcomes if at >= interval.moment]
    if not test.test.has_gherkin:
        return not interval.changed and any(DENIES.search(unquoted(code)) for code in said)
    is_set_up = test.steps[interval.moment].type == "given"
    return bool(TIMERS.search(test.application)) and not is_set_up and any(map(is_negated, said))


def _as_a_wait(
    node: ast.stmt, function: Function, module: Module, intervals: Sequence[Interval], keys: tuple[str, ...]
) -> Iterator[Change]:
    """Yields a change for the first condition that suits every time that the sleep was met, if there is one."""
    conditions = [dict.fromkeys(conditions_of(interval)) for interval in intervals]
    indent = indent_of(node, module)
    first = intervals[0]
    test = first.test
    for query, old in (found for found in conditions[0] if all(found in other for other in conditions)):
        writer = writer_for(test, test.scope(module, function, node.lineno))
        lines = wait_for(query, old, first, writer, indent) if writer else None
        pins: set[Pin] = set()
        if query and test.uses_playwright:
            pins = {pin_of(query, query.ask(interval.after), None) for interval in intervals}
        if writer and lines and len(pins) <= 1:
            wait = Splice(module.path, node.lineno, line_after(node), tuple(indent + line for line in lines))
            reason = "This waits for what the page did during the sleep."
            place = Place(file=module.path, line=node.lineno)
            yield Change(ChangeKind.SLEEP, place, (*writer.imports, wait), reason, keys, tuple(pins))
            return
