"""A fixed sleep becomes a wait for what the page did during it. Where the page did nothing, the sleep just goes."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from scoring.analysis.steps.modules import Function, Module, walk_scope
from scoring.model.observations import Sleep, differing
from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Splice
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.page import DIALOGS, LOCATION, REQUESTS, TIMERS_SET, Page, are_nested, split_fact
from scoring.strengthening.queries import LONGEST_TEXT, Aspect, Query, queries_for
from scoring.strengthening.statements import is_negated
from scoring.strengthening.step_body import StepBody, is_sleep, polling_in
from scoring.strengthening.style import CONDITIONS, WAIT, Style
from scoring.strengthening.writing import LONGEST_LINE, Writer

# In such a step, the time that passes is the point.
DURATION = re.compile(r"\d\s?m?s\b|\b(secs?|(milli)?seconds|minutes?)\b|(\d\W*|\b(a|one) )second\b", re.IGNORECASE)
ABOUT_WAITING = re.compile(r"\s*#.*\b(wait|sleep|allow|pause|time|delay|let|give)", re.IGNORECASE)
TIMERS = re.compile(r"set(Timeout|Interval)")


class Interval(NamedTuple):
    """An interval is a sleep as one test met it."""

    test: InspectedTest
    moment: int
    """This is the moment at which the sleep's step ends."""
    before: Page
    after: Page

    @property
    def changed(self) -> list[str]:
        facts = differing(self.before.facts, self.after.facts)
        return [fact for fact in facts if not fact.startswith(REQUESTS) and fact != TIMERS_SET]


def sleeps(group: Group) -> Iterator[Change]:
    for module, function, tests in group.functions():
        for node, block in _sleeps_in(function, module):
            place = Place(file=module.path, line=node.lineno)
            is_alone = all(is_sleep(other, module) or _is_docstring(other) for other in block)
            met = [(each, sleep) for each in tests for sleep in each.runs.first.sleeps if sleep.place == place]
            if not met or any(_is_meant(*found) for found in met):
                continue
            intervals = [_interval(*found, whole_action=is_alone) for found in met]
            style = Style(module, tests[0].analysis.modules)
            ends_a_step = bool(function.decorator_list) and node is function.body[-1]
            is_too_late = ends_a_step and all(each.test.step_after(each.moment) is None for each in intervals)
            if any(interval.changed for interval in intervals) and not is_too_late:
                yield from _as_a_wait(node, function, intervals, style)
            elif not is_alone and not any(map(_may_guard_an_absence, intervals)):
                reason = "Nothing comes after this sleep." if is_too_late else "The page did nothing during this sleep."
                yield Change(ChangeKind.SLEEP, place, (_removal(node, block, module),), reason, keys_of(tests))


def _removal(sleep: ast.stmt, block: list[ast.stmt], module: Module) -> Splice:
    """A sleep takes its comment with it and, at the end of a block, the blank line above."""
    start = sleep.lineno
    if ABOUT_WAITING.match(module.lines[start - 2]):
        start -= 1
    if sleep is block[-1] and not module.lines[start - 2].strip():
        start -= 1
    return Splice(module.path, start, sleep.lineno + 1)


def _sleeps_in(function: Function, module: Module) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    """Yields each fixed sleep with its block. One that paces a loop which polls is no fixed sleep."""
    pacing = polling_in(function)
    for parent in (function, *walk_scope(function)):
        for block in (getattr(parent, field, None) for field in ("body", "orelse", "finalbody")):
            if not isinstance(block, list):
                continue
            for node in block:
                code_on_line = module.lines[node.lineno - 1].partition("#")[0].strip()
                has_its_line = code_on_line == ast.get_source_segment(module.source, node)
                if is_sleep(node, module) and has_its_line and node not in pacing:
                    yield node, block


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_meant(test: InspectedTest, sleep: Sleep) -> bool:
    """All sleeps from the action on add up to the time that a later step speaks of."""
    own = test.steps.get(sleep.steps_done)
    if own is None:
        return True
    if own.type == "given":
        return bool(DURATION.search(own.text))
    timed = [step for at, step in test.steps.items() if at >= sleep.steps_done]
    return any(DURATION.search(step.text) for step in timed)


def _interval(test: InspectedTest, sleep: Sleep, *, whole_action: bool) -> Interval:
    """What a request or a short timer brought may have come just before the sleep, and on another day will not."""
    ends = [Page({}), *test.pages]
    done = sleep.steps_done
    asleep = Page(ends[done].facts | sleep.before)
    outset = ends[done]
    if not sleep.before and done - 1 in test.steps:  # the action was in the step before
        outset = ends[done - 1]
    for earlier in takewhile(lambda other: other is not sleep, test.runs.first.sleeps):
        if earlier.steps_done == done or (earlier.steps_done == done - 1 and not sleep.before):
            outset = Page(ends[earlier.steps_done].facts | earlier.before | earlier.during)
    new_facts = differing(outset.facts, asleep.facts)
    page_loads = 1 if LOCATION in new_facts else 0
    fetched = sum(fact.startswith(REQUESTS) for fact in new_facts) > page_loads
    has_timers = TIMERS_SET in sleep.during or (TIMERS_SET in new_facts and asleep.facts.get(TIMERS_SET) != "0")
    asleep_only = Interval(test, done, asleep, Page(asleep.facts | sleep.during))
    is_racy = (fetched or has_timers or whole_action) and not asleep_only.changed
    return asleep_only._replace(before=outset) if is_racy else asleep_only


def _may_guard_an_absence(interval: Interval) -> bool:
    """To show that nothing happens later, a test has to let time pass."""
    test = interval.test
    following = [at for at, step in test.steps.items() if at >= interval.moment and step.type == "then"]
    outcomes = test.outcomes_around(following[0]) if following else []
    said = (test.steps[at].text for at in outcomes if at >= interval.moment)
    return (
        bool(TIMERS.search(test.application))
        and test.steps[interval.moment].type != "given"
        and any(map(is_negated, said))
    )


def _context_of(function: Function, module: Module) -> str | None:
    """Returns the function's name for Behave's context. A step gets that first, and a helper only by its name."""
    if function.decorator_list:
        return StepBody(module, function).context
    if any(argument.arg == "context" for argument in function.args.args):
        return "context"
    return None


def _as_a_wait(node: ast.stmt, function: Function, intervals: Sequence[Interval], style: Style) -> Iterator[Change]:
    module = style.module
    driver = style.driver(_context_of(function, module))
    conditions = [dict.fromkeys(_conditions(interval)) for interval in intervals]
    if not driver:
        return
    shared = [found for found in conditions[0] if all(found in other for other in conditions)]
    if not shared:
        return
    indent = style.indent(node)
    query, old = shared[0]
    condition = _written(query, old, Writer(style, "driver"))
    call = f"{indent}{style.name(WAIT)}({driver}, {style.timeout}).until("
    lines = [f"{call}{condition})"]
    if len(lines[0]) > LONGEST_LINE:
        lines = [call, f"{indent}    {condition}", f"{indent})"]
    splices = (*style.imports, Splice(module.path, node.lineno, node.lineno + 1, tuple(lines)))
    reason = "This waits for what the page did during the sleep."
    yield Change(
        ChangeKind.SLEEP, Place(file=module.path, line=node.lineno), splices, reason, keys_of(i.test for i in intervals)
    )


def _conditions(interval: Interval) -> Iterator[tuple[Query | None, object]]:
    """Yields what a wait could be for: a query and the answer that must be over, or None for a dialog.

    What the test reads next comes first.
    A wait never asks for the right value. That is the Then step's business, and it says more when it fails.
    """
    test = interval.test
    before = interval.before
    after = interval.after
    if any(fact.startswith(DIALOGS) for fact in interval.changed):
        yield None, None
    read_later = [place for moment in test.steps if moment >= interval.moment for place in test.looks_at(moment)]
    if any(split_fact(fact)[1] == "~moving" and split_fact(fact)[0] in read_later for fact in interval.changed):
        return  # no simple condition says that a transition has ended
    needed = [fact for fact in interval.changed if are_nested([split_fact(fact)[0]], read_later)]
    new_places = after.elements.keys() - before.elements.keys()
    queries = []
    for fact in needed:
        place, _ = split_fact(fact)
        if place in new_places and place in read_later:
            queries += [Query(Aspect.VISIBLE, selector) for selector in after.selectors_for(place)[:1]]
    queries += [query for fact in needed for query in queries_for(fact, after, before)]
    for query in sorted(
        queries, key=lambda query: (not set(query.places(after)) & set(read_later), query.aspect is not Aspect.VISIBLE)
    ):
        yield from _condition_on(query, interval)


def _condition_on(query: Query, interval: Interval) -> Iterator[tuple[Query, object]]:
    """Yields the query with the answer that must be over, if a simple wait can be written for it."""
    test = interval.test
    old = query.ask(interval.before)
    new = query.ask(interval.after)
    if query.aspect is Aspect.VISIBLE:
        old = bool(old)
        has_changed = old != bool(new)
    else:
        has_changed = old is not None and old != new
    is_complex = query.many or query.aspect is Aspect.STORED or query.detail == "style"
    is_simple = query.aspect is Aspect.COUNT or not is_complex
    can_be_said = not test.promises.shows_a_time(old) and len(str(old)) <= LONGEST_TEXT
    is_typed = query.aspect is Aspect.VALUE and bool(new) and test.promises.mention(str(new))
    if is_simple and not is_typed and has_changed and can_be_said and test.is_steady(query, interval.moment):
        if new == "":  # to be empty says it better than to be something else
            yield query, True
        else:
            yield query, old


def _written(query: Query | None, old: object, writer: Writer) -> str:
    style = writer.style
    if query is None:
        return f"{style.name(CONDITIONS, 'EC')}.alert_is_present()"
    locator = style.locator(query.selector)
    if query.aspect is Aspect.VISIBLE:
        condition = "invisibility_of_element_located" if old else "visibility_of_element_located"
        return f"{style.name(CONDITIONS, 'EC')}.{condition}(({locator}))"
    if query.aspect is Aspect.COUNT:
        found = f"driver.find_elements({locator})"
        return f"lambda driver: len({found}) != {old}" if old else f"lambda driver: {found}"
    read = writer.read(query, f"driver.find_element({locator})")
    if old is True:
        return f"lambda driver: not {read}"
    if old:
        return f"lambda driver: {read} != {style.literal(old)}"
    return f"lambda driver: {read}"
