"""Holds a test with all that its inspections saw, step by step."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.model.data_flow import ActionKind, Check, StepFlow
from scoring.model.inventory import Test
from scoring.model.observations import states
from scoring.model.pairs import ControlRun
from scoring.strengthening.page import Page
from scoring.strengthening.promises import Promises
from scoring.strengthening.queries import Query


class InspectionRuns(NamedTuple):
    first: ControlRun
    others: Sequence[ControlRun]
    """These ran later, more slowly, and with other random numbers. They may have stopped early."""
    mutated: Mapping[str, ControlRun]


@dataclass(frozen=True, eq=False)
class InspectedTest:
    """A moment is the end of a step, by its position among those that ran."""

    test: Test
    analysis: Analysis
    runs: InspectionRuns
    application: str

    @cached_property
    def promises(self) -> Promises:
        return Promises(self.test.requirement, self.analysis.scenario.steps, self.application)

    @cached_property
    def steps(self) -> dict[int, GherkinStep]:
        """Returns the steps by moment. Those that step code runs by itself are left out."""
        written = {(step.line, step.text): step for step in self.analysis.scenario.steps}
        ran = ((seen.step.line, seen.step.text) for seen in self.runs.first.observations)
        return {moment: written[step] for moment, step in enumerate(ran) if step in written}

    @cached_property
    def pages(self) -> list[Page]:
        return _pages(self.runs.first)

    @cached_property
    def mutated_pages(self) -> dict[str, list[Page]]:
        whole = {key: run for key, run in self.runs.mutated.items() if len(run.observations) == len(self.pages)}
        return {key: _pages(run) for key, run in whole.items() if run.run.passed}

    @cached_property
    def _other_pages(self) -> list[list[Page]]:
        return list(map(_pages, self.runs.others))

    def is_steady(self, query: Query, moment: int) -> bool:
        """Tells whether the query's answer owes nothing to time or chance."""
        answer = query.ask(self.pages[moment])
        is_alike = all(moment < len(pages) and query.ask(pages[moment]) == answer for pages in self._other_pages)
        return is_alike and not self.promises.shows_a_time(answer)

    def outcomes_around(self, moment: int) -> list[int]:
        """Returns the moments of the unbroken run of Then steps that this one is in, if any."""
        if self.steps[moment].type != "then":
            return []
        others = [at for at, step in self.steps.items() if step.type != "then"]
        first = max((at for at in others if at < moment), default=-1)
        last = min((at for at in others if at > moment), default=len(self.pages))
        return [at for at in self.steps if first < at < last]

    def step_after(self, moment: int) -> GherkinStep | None:
        return next((step for at, step in self.steps.items() if at > moment), None)

    @cached_property
    def asks_the_outside(self) -> bool:
        """A page that calls an outside service depends on one that may be away, or answer otherwise tomorrow."""
        return any(re.match(r"requests > \w+ https?://", fact) for page in self.pages[-1:] for fact in page.facts)

    @cached_property
    def typed(self) -> set[str | None]:
        actions = (action for step in self.analysis.flow.steps for action in step.actions)
        return {action.text for action in actions if action.kind is ActionKind.TYPE}

    def outset(self, moment: int) -> int:
        """Returns the moment before the first action."""
        actions = (at for at, step in self.steps.items() if step.type == "when")
        first_action = min(actions, default=moment + 1)
        return max(0, first_action - 1)

    def flow_at(self, moment: int) -> StepFlow:
        return next(flow for flow in self.analysis.flow.steps if flow.evidence == self.steps[moment].evidence)

    def looks_at(self, moment: int, counts: Callable[[Check], bool] = lambda _: True) -> list[str]:
        """Returns the places of the elements that the step's checks read."""
        page = self.pages[moment]
        checks = filter(counts, self.flow_at(moment).checks)
        locators = {read.locator for check in checks for read in check.reads if read.locator}
        return [place for found in locators for prefix in ("", "#", ".") for place in page.select(prefix + found)]


def _pages(run: ControlRun) -> list[Page]:
    return list(map(Page, states(run.observations)))
