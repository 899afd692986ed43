"""What a suite already has for reading an element's text: a step, or a page object."""

import re
from collections.abc import Iterator

from scoring.analysis.steps.binding import bind
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.model.data_flow import Check, CheckKind
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.queries import Aspect, Probe
from scoring.strengthening.step_body import ends_the_browser


def step_for(group: Group, probe: Probe, text: str) -> str | None:
    """A step that only compares that text with its parameter, given another value."""
    for test, moment, check in _checks_of(group, probe):
        step, shown = test.steps[moment], probe.ask(test.pages[moment])
        flow, definition = test.flow_at(moment), test.analysis.bindings[step]
        is_alone = not flow.actions and sum(other.kind is CheckKind.ASSERTION for other in flow.checks) == 1
        if (
            definition
            and is_alone
            and re.fullmatch(r"[\w.()]+ == \w+", check.expression)
            and step.text.count(f'"{shown}"') == 1
        ):
            other = GherkinStep("", "then", step.text.replace(f'"{shown}"', f'"{text}"'), "", 0)
            found = bind(other, test.analysis.definitions.known)
            if found is definition and not ends_the_browser(definition.function, definition.module):
                return other.text
    return None


def accessor_for(group: Group, probe: Probe, context: str | None) -> str | None:
    """Such as `context.shop.total`."""
    found = (
        re.match(r"context\.(\w+\.[\w.]+)(?: ==| is|$)", check.expression) for _, _, check in _checks_of(group, probe)
    )
    return next(
        (f"{context}.{match[1]}" for match in found if match and context and not match[1].endswith(".text")), None
    )


def _checks_of(group: Group, probe: Probe) -> Iterator[tuple[InspectedTest, int, Check]]:
    for test in group.inspected if probe.aspect is Aspect.TEXT and not probe.many else ():
        for moment in (moment for moment, step in test.steps.items() if step.type == "then"):
            for check in test.flow_at(moment).checks:
                reads_text = {read.aspect for read in check.reads} - {"presence", "visible"} == {"text"}
                places = set(test.looks_at(moment, check.__eq__))
                if (
                    check.kind is CheckKind.ASSERTION
                    and not check.flaw
                    and reads_text
                    and places == set(probe.places(test.pages[moment])) != set()
                ):
                    yield test, moment, check
