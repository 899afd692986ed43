"""A case is all that is known of one baseline, and what its failed step was looking at."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from scoring.causes.grounding.selectors import GroundedSelector, ground_selectors
from scoring.model.data_flow import StepFlow
from scoring.model.experiments import Experiment
from scoring.model.inventory import Test
from scoring.model.reviews import Evidence, Field, Review
from scoring.model.runs import Failure
from scoring.model.source import SourceModel, name_of, words_in
from scoring.model.static_facts import StaticFacts
from scoring.model.trace import Command, Element, Entry, Lookup, Trace, TracedRun

ABOUT_LOOKS = re.compile(r"isDisplayed|CssProperty|Rect|clickElement|actions|[sS]croll|[sS]tyle|offset[A-Z]|innerWidth")
LAYOUT_ERRORS = ("ElementClickIntercepted", "ElementNotInteractable", "MoveTargetOutOfBounds")
FINDING_ERRORS = ("NoSuchElementException", "TimeoutException", "TimeoutError")
PLAIN_TAGS = ("div", "span")


@dataclass(frozen=True)
class Case:
    test: Test
    run: TracedRun
    facts: StaticFacts
    source: SourceModel
    experiments: Sequence[Experiment] = ()
    awaits_experiments: bool = False
    repeats: Sequence[TracedRun] = ()
    is_served: bool = False
    passed_on_another_version: bool = False
    """The very same test always passed in the baseline file, and the application has changed since."""
    model_reviews: Sequence[Review] = ()
    """The rules judge's opinion never decides between test and application."""

    @property
    def trace(self) -> Trace:
        return self.run.trace

    @property
    def failure(self) -> Failure:
        assert self.run.failure, "the first rules take the runs that have none"
        return self.run.failure

    @cached_property
    def selectors(self) -> tuple[GroundedSelector, ...]:
        return ground_selectors(self.facts, self.test.requirement, self.source, self.run, is_served=self.is_served)

    @cached_property
    def step(self) -> StepFlow | None:
        line = self.failure.step.line if self.failure.step else None
        for step in self.facts.data_flow.steps:
            if step.evidence.line_start == line:
                return step
        return None

    @cached_property
    def failure_evidence(self) -> list[Evidence]:
        if self.run.failure is None:
            return []
        evidence = []
        if self.step:
            evidence.append(self.step.evidence)
        code = self.failure.code
        files = self.test.project.files
        if code and code.file in files:
            lines = files[code.file].split("\n")[code.line - 1 :]
            if lines:
                evidence.append(Evidence.at(Field.STEP_CODE, code, lines[0].strip()))
        evidence += [Evidence(field=Field.RUNTIME, artifact=artifact) for artifact in self.trace.artifacts]
        return evidence

    def in_failed_step(self, entry: Entry) -> bool:
        return entry.step == len(self.trace.steps) - 1

    @cached_property
    def last_lookups(self) -> list[Lookup]:
        """Returns the lookups of the failed step, or of the last one before it that looked anything up."""
        lookups = self.trace.lookups
        return [lookup for lookup in lookups if lookup.step == lookups[-1].step]

    @cached_property
    def last_commands(self) -> list[Command]:
        return [command for command in self.trace.commands if self.in_failed_step(command)]

    @cached_property
    def missing_element(self) -> Lookup | None:
        """Returns the lookup that found nothing, where that is what failed."""
        # Playwright's `expect` reports a missing element as a failed assertion.
        was_expecting = any(command.name == "expect" for command in self.last_commands[-1:])
        if not self.last_lookups or not (was_expecting or self.failure.exception in FINDING_ERRORS):
            return None
        last = self.last_lookups[-1]
        if self.in_failed_step(last) and not last.found:
            return last
        return None

    @property
    def is_about_looks(self) -> bool:
        asked = (f"{command.name} {command.detail}" for command in self.last_commands[-1:])
        return (self.failure.exception or "").startswith(LAYOUT_ERRORS) or any(map(ABOUT_LOOKS.search, asked))

    def elements(self, lookups: Iterable[Lookup]) -> list[Element]:
        if self.trace.scene is None:
            return []
        values = {lookup.value for lookup in lookups}
        return [element for element in self.trace.scene.elements if element.locator in values]

    def names(self, lookups: Sequence[Lookup]) -> set[str]:
        """Returns what a script might call those elements, or the ones that they lie in."""
        elements = self.elements(lookups)
        values = {lookup.value for lookup in lookups}
        anchors = [anchor for element in elements for anchor in (*element.anchors, *element.around)]
        anchors += [selector.anchor for selector in self.selectors if selector.selector in values and selector.anchor]
        words = {word for anchor in anchors for word in words_in(name_of(anchor))}
        tags = {element.tag for element in elements}
        tags |= {lookup.value for lookup in lookups if lookup.using == "tag name"}
        return words | (tags - set(PLAIN_TAGS))
