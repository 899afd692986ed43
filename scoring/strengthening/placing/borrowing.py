"""Finds what a suite already has for reading an element: a step, or a page object."""

import re
from collections.abc import Iterator

from scoring.analysis.steps.binding import bind
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.model.data_flow import Check, CheckKind
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.queries import Aspect, Query
from scoring.strengthening.placing.step_body import ends_the_browser
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writers import PlaywrightWriter, Writer


def step_for(group: Group, query: Query, text: str, *, must_wait: bool) -> str | None:
    """Finds a step that only compares the element's text or value with its parameter, and words it for `text`."""
    for test, moment, check in _checks_of(group, query):
        step = test.steps[moment]
        shown = query.ask(test.pages[moment])
        flow = test.flow_at(moment)
        definition = test.analysis.bindings.get(step)
        is_alone = not flow.actions and sum(other.kind is CheckKind.ASSERTION for other in flow.checks) == 1
        waits = test.uses_playwright or any(
            other.kind is CheckKind.WAIT and _aspects_read_by(other) for other in flow.checks
        )
        compares = waits or (not must_wait and re.fullmatch(r".+ == \w+", check.expression))
        if definition and is_alone and compares and step.text.count(f'"{shown}"') == 1:
            other = GherkinStep("", "then", step.text.replace(f'"{shown}"', f'"{text}"'), "", 0)
            found = bind(other, test.analysis.definitions)
            if found is definition and not ends_the_browser(definition.function, definition.module):
                return other.text
    return None


def lines_for(
    group: Group,
    test: InspectedTest,
    wanted: Wanted,
    writer: Writer,
    context: str | None = None,
    element: str | None = None,
) -> list[str] | None:
    """Writes the assertion, with the suite's own code for the text if it has some."""
    query = wanted.query
    answer = wanted.answer(test)
    if isinstance(writer, PlaywrightWriter):
        return writer.assertion(query, answer)
    lags = wanted.must_wait(test)
    if accessor := _accessor_for(group, query, context if test.has_a_context else None):
        return [*(writer.wait_for(query, answer) if lags else ()), *writer.comparison(accessor, query, answer)]
    return writer.assertion(query, answer, element, waits=lags)


def _accessor_for(group: Group, query: Query, context: str | None) -> str | None:
    """Returns the suite's own code for reading the element's text, such as `context.shop.total`."""
    for _, _, check in _checks_of(group, query):
        match = re.match(r"context\.(\w+\.[\w.]+)(?: ==| is|$)", check.expression)
        if match and context and query.aspect is Aspect.TEXT and not match[1].endswith(".text"):
            return f"{context}.{match[1]}"
    return None


def _checks_of(group: Group, query: Query) -> Iterator[tuple[InspectedTest, int, Check]]:
    if query.aspect not in (Aspect.TEXT, Aspect.VALUE) or query.many or query.has_blanks:
        return
    for test in group.inspected:
        for moment, step in test.steps.items():
            if step.type != "then":
                continue
            for check in test.flow_at(moment).checks:
                if _asserts_the_same(check, query, test, moment):
                    yield test, moment, check


def _asserts_the_same(check: Check, query: Query, test: InspectedTest, moment: int) -> bool:
    """Tells whether the check is a sound assertion about just what the query asks."""
    if check.kind is not CheckKind.ASSERTION or check.flaw or _aspects_read_by(check) != {query.aspect}:
        return False
    places = set(test.looks_at(moment, check.__eq__))
    return bool(places) and places == set(query.places(test.pages[moment]))


def _aspects_read_by(check: Check) -> set[str]:
    return {read.aspect for read in check.reads} - {"presence", "visible"}
