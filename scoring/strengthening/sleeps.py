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
from scoring.strengthening.queries import LONGEST_TEXT, Aspect, Probe, probes_for
from scoring.strengthening.statements import is_negated
from scoring.strengthening.step_body import StepBody, is_sleep, polling_in
from scoring.strengthening.style import CONDITIONS, WAIT, Style
from scoring.strengthening.writing import LONGEST_LINE, Writer

# In such a step, the time that passes is the point.
DURATION = re.compile(r"\d\s?m?s\b|\b(secs?|(milli)?seconds|minutes?)\b|(\d\W*|\b(a|one) )second\b", re.IGNORECASE)
ABOUT_WAITING = re.compile(r"\s*#.*\b(wait|sleep|allow|pause|time|delay|let|give)", re.IGNORECASE)
TIMERS = re.compile(r"set(Timeout|Interval)")


class Interval(NamedTuple):
    """A sleep as one test met it."""

    test: InspectedTest
    moment: int
    """That at which its step ends."""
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
            is_too_late = (
                bool(function.decorator_list)
                and node is function.body[-1]
                and all(i.test.step_after(i.moment) is None for i in intervals)
            )
            if any(interval.changed for interval in intervals) and not is_too_late:
                yield from _as_a_wait(node, function, intervals, style)
            elif not is_alone and not any(map(_may_guard_an_absence, intervals)):
                start = node.lineno - bool(ABOUT_WAITING.match(module.lines[node.lineno - 2]))
                start -= node is block[-1] and not module.lines[start - 2].strip()
                reason = "Nothing comes after this sleep." if is_too_late else "The page did nothing during this sleep."
                yield Change(
                    ChangeKind.SLEEP, place, (Splice(module.path, start, node.lineno + 1),), reason, keys_of(tests)
                )


def _sleeps_in(function: Function, module: Module) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    """Each with its block. One that paces a loop which polls is no fixed sleep."""
    pacing = polling_in(function)
    for parent in (function, *walk_scope(function)):
        for block in (getattr(parent, field, None) for field in ("body", "orelse", "finalbody")):
            for node in block if isinstance(block, list) else ():
                has_its_line = module.lines[node.lineno - 1].partition("#")[0].strip() == ast.get_source_segment(
                    module.source, node
                )
                if is_sleep(node, module) and has_its_line and node not in pacing:
                    yield node, block or []


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_meant(test: InspectedTest, sleep: Sleep) -> bool:
    """All sleeps from the action on add up to the time that a later step speaks of."""
    if (own := test.steps.get(sleep.steps_done)) is None:
        return True
    timed = [own] if own.type == "given" else [step for at, step in test.steps.items() if at >= sleep.steps_done]
    return any(DURATION.search(step.text) for step in timed)


def _interval(test: InspectedTest, sleep: Sleep, *, whole_action: bool) -> Interval:
    """What a request or a short timer brought may have come just before the sleep, and on another day will not."""
    ends, done = [Page({}), *test.pages], sleep.steps_done
    asleep = Page(ends[done].facts | sleep.before)
    outset = ends[done if sleep.before or not done or test.steps.get(done - 1) is None else done - 1]
    for earlier in takewhile(lambda other: other is not sleep, test.runs.first.sleeps):
        if earlier.steps_done == done or (earlier.steps_done == done - 1 and not sleep.before):
            outset = Page(ends[earlier.steps_done].facts | earlier.before | earlier.during)
    news = differing(outset.facts, asleep.facts)
    fetched = sum(fact.startswith(REQUESTS) for fact in news) > (LOCATION in news)
    has_timers = TIMERS_SET in sleep.during or (TIMERS_SET in news and asleep.facts.get(TIMERS_SET) != "0")
    asleep_only = Interval(test, done, asleep, Page(asleep.facts | sleep.during))
    is_racy = (fetched or has_timers or whole_action) and not asleep_only.changed
    return asleep_only._replace(before=outset) if is_racy else asleep_only


def _may_guard_an_absence(interval: Interval) -> bool:
    """To show that nothing happens later, a test has to let time pass."""
    test = interval.test
    following = [at for at, step in test.steps.items() if at >= interval.moment and step.type == "then"]
    said = (
        test.steps[at].text for at in (test.outcomes_around(following[0]) if following else ()) if at >= interval.moment
    )
    return (
        bool(TIMERS.search(test.application))
        and test.steps[interval.moment].type != "given"
        and any(map(is_negated, said))
    )


def _as_a_wait(node: ast.stmt, function: Function, intervals: Sequence[Interval], style: Style) -> Iterator[Change]:
    module, is_a_step = style.module, bool(function.decorator_list)
    names = [argument.arg for argument in function.args.args]
    driver = style.driver(
        StepBody(module, function).context if is_a_step else "context" if "context" in names else None
    )
    conditions = [dict.fromkeys(_conditions(interval)) for interval in intervals]
    if not driver or not (shared := [found for found in conditions[0] if all(found in other for other in conditions)]):
        return
    indent, condition = style.indent(node), _written(*shared[0], Writer(style, "driver"))
    opening = f"{indent}{style.name(WAIT)}({driver}, {style.patience}).until("
    lines = [f"{opening}{condition})"]
    if len(lines[0]) > LONGEST_LINE:
        lines = [opening, f"{indent}    {condition}", f"{indent})"]
    splices = (*style.imports, Splice(module.path, node.lineno, node.lineno + 1, tuple(lines)))
    reason = "This waits for what the page did during the sleep."
    yield Change(
        ChangeKind.SLEEP, Place(file=module.path, line=node.lineno), splices, reason, keys_of(i.test for i in intervals)
    )


def _conditions(interval: Interval) -> Iterator[tuple[Probe | None, object]]:
    """Each is a probe and the answer that must be over; None is a dialog. What the test reads next comes first.

    A wait never asks for the right value. That is the Then step's business, and it says more when it fails.
    """
    test, before, after = interval.test, interval.before, interval.after
    if any(fact.startswith(DIALOGS) for fact in interval.changed):
        yield None, None
    read_later = [place for moment in test.steps if moment >= interval.moment for place in test.looks_at(moment)]
    if any(split_fact(fact)[1] == "~moving" and split_fact(fact)[0] in read_later for fact in interval.changed):
        return  # no simple condition says that a transition has ended
    needed = [fact for fact in interval.changed if are_nested([split_fact(fact)[0]], read_later)]
    appeared = [
        split_fact(fact)[0] for fact in needed if split_fact(fact)[0] in after.elements.keys() - before.elements.keys()
    ]
    probes = [
        Probe(Aspect.VISIBLE, selector)
        for place in appeared
        for selector in after.selectors_for(place)[:1]
        if place in read_later
    ]
    probes += [probe for fact in needed for probe in probes_for(fact, after, before)]
    for probe in sorted(
        probes, key=lambda probe: (not set(probe.places(after)) & set(read_later), probe.aspect is not Aspect.VISIBLE)
    ):
        old, new = probe.ask(before), probe.ask(after)
        is_simple = probe.aspect is Aspect.COUNT or not (
            probe.many or probe.aspect is Aspect.STORED or probe.detail == "style"
        )
        old = bool(old) if probe.aspect is Aspect.VISIBLE else old
        has_changed = old is not None and old != (bool(new) if probe.aspect is Aspect.VISIBLE else new)
        can_be_said = not test.promises.shows_a_time(old) and len(str(old)) <= LONGEST_TEXT
        is_typed = probe.aspect is Aspect.VALUE and bool(new) and test.promises.mention(str(new))
        if is_simple and not is_typed and has_changed and can_be_said and test.is_steady(probe, interval.moment):
            yield probe, True if new == "" else old  # to be empty says it better than to be something else


def _written(probe: Probe | None, old: object, writer: Writer) -> str:
    style = writer.style
    if probe is None:
        return f"{style.name(CONDITIONS, 'EC')}.alert_is_present()"
    locator = style.locator(probe.selector)
    if probe.aspect is Aspect.VISIBLE:
        return f"{style.name(CONDITIONS, 'EC')}.{'in' * bool(old)}visibility_of_element_located(({locator}))"
    if probe.aspect is Aspect.COUNT:
        found = f"driver.find_elements({locator})"
        return f"lambda driver: len({found}) != {old}" if old else f"lambda driver: {found}"
    read = writer.read(probe, f"driver.find_element({locator})")
    return f"lambda driver: {f'not {read}' if old is True else f'{read} != {style.literal(old)}' if old else read}"
