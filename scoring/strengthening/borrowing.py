"""Finds what a suite already has for reading an element's text: a step, or a page object."""

import re
from collections.abc import Iterator

from scoring.analysis.steps.binding import bind
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.model.data_flow import Check, CheckKind
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.queries import Aspect, Query
from scoring.strengthening.step_body import ends_the_browser


def step_for(group: Group, query: Query, text: str) -> str | None:
    """Finds a step that only compares the element's text with its parameter, and words it for `text`."""
    for test, moment, check in _checks_of(group, query):
        step = test.steps[moment]
        shown = query.ask(test.pages[moment])
        flow = test.flow_at(moment)
        definition = test.analysis.bindings[step]
        is_alone = not flow.actions and sum(other.kind is CheckKind.ASSERTION for other in flow.checks) == 1
        if (
            definition
            and is_alone
            and re.fullmatch(r"[\w.()]+ == \w+", check.expression)
            and step.text.count(f'"{shown}"') == 1
        ):
            other = GherkinStep("", "then", step.text.replace(f'"{shown}"', f'"{text}"'), "", 0)
            found = bind(other, test.analysis.definitions)
            if found is definition and not ends_the_browser(definition.function, definition.module):
                return other.text
    return None


def accessor_for(group: Group, query: Query, context: str | None) -> str | None:
    """Returns the suite's own code for reading the element's text, such as `context.shop.total`."""
    for _, _, check in _checks_of(group, query):
        match = re.match(r"context\.(\w+\.[\w.]+)(?: ==| is|$)", check.expression)
        if match and context and not match[1].endswith(".text"):
            return f"{context}.{match[1]}"
    return None


def _checks_of(group: Group, query: Query) -> Iterator[tuple[InspectedTest, int, Check]]:
    if query.aspect is not Aspect.TEXT or query.many:
        return
    for test in group.inspected:
        for moment, step in test.steps.items():
            if step.type != "then":
                continue
            for check in test.flow_at(moment).checks:
                if _asserts_the_text(check, query, test, moment):
                    yield test, moment, check


def _asserts_the_text(check: Check, query: Query, test: InspectedTest, moment: int) -> bool:
    """Tells whether the check is a sound assertion about the text of just the query's element."""
    reads_text = {read.aspect for read in check.reads} - {"presence", "visible"} == {"text"}
    places = set(test.looks_at(moment, check.__eq__))
    if check.kind is not CheckKind.ASSERTION or check.flaw or not reads_text:
        return False
    return places == set(query.places(test.pages[moment])) and bool(places)
