"""Holds a test with all that its inspections saw, step by step."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scoring.analysis.analysis import Analysis
from scoring.analysis.sentences import quoted_in
from scoring.analysis.steps.gherkin import GherkinStep
from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import HOLE, ActionKind, Check, CheckKind, StepFlow
from scoring.model.inventory import Test
from scoring.model.observations import Facts, states
from scoring.model.pairs import ControlRun
from scoring.runners.playwright.translation.nodes import Script
from scoring.strengthening.pages.describing import Describer
from scoring.strengthening.pages.finding import find
from scoring.strengthening.pages.locators import Locator
from scoring.strengthening.pages.page import REQUESTS, TOP, Page
from scoring.strengthening.pages.queries import Query
from scoring.strengthening.promises import Promises
from scoring.strengthening.reading.scope import Scope
from scoring.strengthening.reading.source import line_after, statements_in

OF_PLAYWRIGHT = re.compile(r"\.(goto|locator|get_by_\w+|wait_for_\w+|fill|evaluate)$")
OF_SELENIUM = re.compile(r"\.(find_elements?|execute_script|send_keys|until)$")
OTHER_TAB = re.compile(rf"({TOP} [\d.]+) > @location")


class InspectionRuns(NamedTuple):
    first: ControlRun
    others: Sequence[ControlRun]
    """These ran later, more slowly, and with other random numbers. They may have stopped early."""
    mutated: Mapping[str, ControlRun]


class Code(NamedTuple):
    module: Module
    function: Function
    statements: Sequence[ast.stmt]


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
    def uses_playwright(self) -> bool:
        """A step may have a branch for each driver, so most calls decide."""
        if any(isinstance(module, Script) for module in self.analysis.modules):
            return True
        names = [name for name, _ in self.analysis.collected.calls.values()]
        return len([*filter(OF_PLAYWRIGHT.search, names)]) > len([*filter(OF_SELENIUM.search, names)])

    @property
    def has_a_context(self) -> bool:
        """Its steps get Behave's context as their first argument."""
        return self.test.runner == "behave"

    @cached_property
    def steps(self) -> dict[int, GherkinStep]:
        """Returns the steps by moment. Those that step code runs by itself are left out."""
        written = {(step.line, step.text): step for step in self.analysis.scenario.steps}
        ran = ((seen.step.line, seen.step.text) for seen in self.runs.first.observations)
        return {moment: written[step] for moment, step in enumerate(ran) if step in written}

    @cached_property
    def pages(self) -> list[Page]:
        return self._pages_of(self.runs.first)

    @cached_property
    def mutated_pages(self) -> dict[str, list[Page]]:
        whole = {key: run for key, run in self.runs.mutated.items() if len(run.observations) == len(self.pages)}
        return {key: self._pages_of(run) for key, run in whole.items() if run.run.passed}

    def settled_pages(self, moment: int) -> dict[str, Page]:
        """Returns the page under each survivor. Where a server has yet to answer, either page may still change."""
        if self.test.is_record or moment == len(self.pages) - 1:
            return {key: pages[moment] for key, pages in self.mutated_pages.items()}
        if not self.runs.first.observations[moment].is_settled:
            return {}
        settled = (key for key in self.mutated_pages if self.runs.mutated[key].observations[moment].is_settled)
        return {key: self.mutated_pages[key][moment] for key in settled}

    def page_of(self, facts: Facts) -> Page:
        return Page(_from_its_own_tab(facts), is_playwrights=self.uses_playwright, is_served=not self.test.is_record)

    def describer(self, page: Page) -> Describer:
        return Describer(page, self._own_locators)

    def is_steady(self, query: Query, moment: int) -> bool:
        """Tells whether the query's answer owes nothing to time or chance."""
        answer = query.ask(self.pages[moment])
        is_alike = all(moment < len(pages) and query.ask(pages[moment]) == answer for pages in self._other_pages)
        words = tuple(part.text for part in query.locator.parts if not part.written)
        return is_alike and not self.promises.shows_a_time(answer) and not self.promises.shows_a_time(words)

    def is_steady_fact(self, fact: str, moment: int) -> bool:
        value = self.pages[moment].facts.get(fact)
        return all(pages[moment].facts.get(fact) == value for pages in self._other_pages if moment < len(pages))

    def is_an_outcome(self, moment: int) -> bool:
        """A test without Gherkin that ends in an action has left its result unchecked."""
        step_type = self.steps[moment].type
        if step_type == "then":
            return True
        only_cleans_up = step_type == "given" and any(step.type == "then" for step in self.steps.values())
        return not self.test.has_gherkin and moment == max(self.steps) and not only_cleans_up

    def outcomes_around(self, moment: int) -> list[int]:
        """Returns the moments of the unbroken run of Then steps that this one is in, if any."""
        if self.steps[moment].type != "then":
            return [moment] if self.is_an_outcome(moment) else []
        others = [at for at, step in self.steps.items() if step.type != "then"]
        first = max((at for at in others if at < moment), default=-1)
        last = min((at for at in others if at > moment), default=len(self.pages))
        return [at for at in self.steps if first < at < last]

    def said_at(self, moment: int) -> list[str]:
        """Returns what the Then steps around that moment claim. A statement of code claims nothing."""
        return [self.steps[at].text for at in self.outcomes_around(moment)] if self.test.has_gherkin else []

    def step_after(self, moment: int) -> GherkinStep | None:
        return next((step for at, step in self.steps.items() if at > moment), None)

    def action_before(self, moment: int) -> int:
        """Returns the moment of the last step up to this one that is no Then step."""
        return max((at for at, step in self.steps.items() if at <= moment and step.type != "then"), default=0)

    def may_lag(self, moment: int) -> bool:
        """Tells whether the last action has asked the server, and no step since has waited for a result."""
        action = self.action_before(moment)
        seen = self.runs.first.observations[action : moment + 1]
        if self.test.is_record or not any(fact.startswith(REQUESTS) for each in seen for fact in each.changes):
            return False
        if any(action <= sleep.steps_done <= moment for sleep in self.runs.first.sleeps):
            return False
        checks = (check for at in self.steps if action <= at <= moment for check in self.flow_at(at).checks)
        waits = (check for check in checks if check.kind is CheckKind.WAIT)
        return not any(read.aspect != "presence" for check in waits for read in check.reads)

    @cached_property
    def asks_the_outside(self) -> bool:
        """A page that calls an outside service depends on one that may be away, or answer otherwise tomorrow."""
        return any(re.match(r"requests > \w+ https?://", fact) for page in self.pages[-1:] for fact in page.events)

    @cached_property
    def typed(self) -> set[str | None]:
        actions = (action for step in self.analysis.flow.steps for action in step.actions)
        return {action.text for action in actions if action.kind is ActionKind.TYPE}

    def outset(self, moment: int) -> Page:
        """Returns the page before the first action, or the one at that moment if the test has no action."""
        if self._before_the_action:
            return self._before_the_action
        actions = (at for at, step in self.steps.items() if step.type == "when")
        first_action = min(actions, default=moment + 1)
        return self.pages[max(0, first_action - 1)]

    def before_last_action(self, moment: int) -> Page:
        action = self.action_before(moment)
        if self._before_the_action and self.runs.first.observations[action].before_action is not None:
            return self._before_the_action
        return self.pages[max(0, action - 1)]

    @cached_property
    def _before_the_action(self) -> Page | None:
        """A server may not have answered by the end of the set-up, but it has when the action begins."""
        for moment, seen in enumerate(self.runs.first.observations):
            if seen.before_action is not None and not self.test.is_record:
                return self.page_of((self.pages[moment - 1].facts if moment else {}) | seen.before_action)
        return None

    def flow_at(self, moment: int) -> StepFlow:
        return next(flow for flow in self.analysis.flow.steps if flow.evidence == self.steps[moment].evidence)

    def code_at(self, moment: int) -> Code | None:
        """Returns the body of the step's definition, or the statements of the test that make the step."""
        step = self.steps[moment]
        if self.test.has_gherkin:
            definition = self.analysis.bindings[step]
            return Code(definition.module, definition.function, definition.function.body) if definition else None
        module, function = own_function(self.analysis)
        lines = [each.line for each in self.analysis.scenario.steps if each.line < step.line]
        if not lines:
            return None
        own = (found[-1] for found in statements_in(function) if max(lines) < found[-1].lineno <= step.line)
        return Code(
            module, function, [node for node in own if node.lineno == step.line or line_after(node) <= step.line]
        )

    def scope(self, module: Module, function: Function, line: int) -> Scope:
        return Scope(module, function, line, self.analysis.modules)

    def looks_at(self, moment: int, counts: Callable[[Check], bool] = lambda _: True) -> list[str]:
        """Returns the places of the elements that the step's checks read."""
        page = self.pages[moment]
        checks = list(filter(counts, self.flow_at(moment).checks))
        locators = {read.locator for check in checks for read in check.reads if read.locator}
        # A step may make its locator from a name in its text, as `pet_name` from "Name".
        words = [value.lower().replace(" ", gap) for value in quoted_in(self.steps[moment].text) for gap in "-_"]
        locators |= {found.replace(HOLE, word) for found in locators for word in words}
        places = [place for found in locators for prefix in ("", "#", ".") for place in page.select(prefix + found)]
        if self.test.is_record or not checks:
            return places
        places += [place for found in locators for place in page.select(f"[data-testid='{found}']")]
        return [*places, *(place for found in self.locators_by_moment[moment] for place in find(found, page))]

    @cached_property
    def locators_by_moment(self) -> dict[int, list[Locator]]:
        """Returns Playwright's locators in the code of each step."""
        found: dict[int, list[Locator]] = {}
        for moment in self.steps:
            found[moment] = []
            if self.uses_playwright and (code := self.code_at(moment)):
                for node in code.statements:
                    found[moment] += self.scope(code.module, code.function, node.lineno).locators_in(node)
        return found

    @cached_property
    def _own_locators(self) -> list[Locator]:
        """Returns those that variables and page objects hold, and then the others that the test has written."""
        if self.test.has_gherkin or not self.uses_playwright:
            return []
        module, function = own_function(self.analysis)
        named = self.scope(module, function, line_after(function)).named_locators
        written = (locator for locators in self.locators_by_moment.values() for locator in locators)
        return [*named, *(locator for locator in dict.fromkeys(written) if not locator.is_by_its_words)]

    @cached_property
    def _other_pages(self) -> list[list[Page]]:
        return list(map(self._pages_of, self.runs.others))

    def _pages_of(self, run: ControlRun) -> list[Page]:
        """A step that changes nothing shares the page before it, with all that has been looked up there."""
        pages: list[Page] = []
        for seen, facts in zip(run.observations, states(run.observations), strict=True):
            pages.append(pages[-1] if pages and not seen.changes else self.page_of(facts))
        return pages


def own_function(analysis: Analysis) -> tuple[Module, Function]:
    """Returns the function of a test without Gherkin. Its first step, that of the fixtures, has its line."""
    first = analysis.scenario.steps[0]
    module = next(module for module in analysis.modules if module.path == first.evidence.file_path)
    line = first.line
    return module, next(node for node in reversed(module.nodes) if isinstance(node, Function) and node.lineno == line)


def _from_its_own_tab(facts: Facts) -> Facts:
    """A set-up may have used the first tab, and closed it."""
    if Page(facts).is_open:
        return facts
    tab = next((found[1] for fact, value in facts.items() if value and (found := OTHER_TAB.fullmatch(fact))), None)
    if tab is None:
        return facts
    others = {fact: value for fact, value in facts.items() if not fact.startswith(f"{TOP} > ")}
    return {re.sub(rf"^{re.escape(tab)}(?= > )", TOP, fact): value for fact, value in others.items()}
