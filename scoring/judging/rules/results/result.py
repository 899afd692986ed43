"""A result is a Then step as the rules see it: what its sentence claims, and what its checks read."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from scoring.judging.rules.claims import Claim, resembles
from scoring.model.data_flow import ActionKind, Check, CheckKind, DataFlow, Read, Source, StepFlow
from scoring.model.reviews import Evidence

ONLY_THAT_IT_IS_THERE = {"presence", "visible"}


def assertions_first(checks: Iterable[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: list(CheckKind).index(check.kind))


@dataclass(frozen=True)
class Result:
    step: StepFlow
    flow: DataFlow

    @cached_property
    def claim(self) -> Claim:
        """Code claims nothing beyond what it checks."""
        return Claim(self.step.text if self.flow.has_gherkin else "")

    @cached_property
    def checks(self) -> list[Check]:
        """Returns the checks that can fail, assertions first."""
        return assertions_first(check for check in self.step.checks if not check.flaw)

    @cached_property
    def reads(self) -> list[Read]:
        return [read for check in self.checks for read in check.reads]

    @cached_property
    def aspects(self) -> set[str]:
        return {read.aspect for read in self.reads}

    @property
    def assertions(self) -> list[Check]:
        return [check for check in self.checks if check.kind is CheckKind.ASSERTION]

    @property
    def sole_assertion(self) -> Check | None:
        """Returns the step's assertion, if it has no other, and no code that could turn its sense round."""
        is_alone = len(self.assertions) == 1 and all(check.kind is not CheckKind.RAISE for check in self.checks)
        if not is_alone or self.step.opaque:
            return None
        # Before a wait, it may only say how things start.
        later = self.step.checks[self.step.checks.index(self.assertions[0]) :]
        if any(check.kind is CheckKind.WAIT for check in later):
            return None
        return self.assertions[0]

    @property
    def only_looks_up(self) -> bool:
        return all(check.kind is CheckKind.LOOKUP for check in self.checks)

    @property
    def acting_steps(self) -> list[StepFlow]:
        """Returns the When steps before this one that do something to the page."""
        earlier = takewhile(lambda step: step is not self.step, self.flow.steps)
        return [
            step
            for step in earlier
            if step.type == "when" and any(action.kind is not ActionKind.SWITCH for action in step.actions)
        ]

    @property
    def follows_an_action(self) -> bool:
        return bool(self.acting_steps) or self.step.type == "when"

    @property
    def has_reopened(self) -> bool:
        """Tells whether a page was opened between the first action of a When step and the check's last reading."""
        actions = [action for step in self.flow.steps for action in step.actions]
        first = self.acting_steps[0].moment if self.acting_steps else len(actions)
        last = max((read.moment for read in self.reads), default=0)
        return any(action.kind is ActionKind.OPEN for action in actions[first + 1 : last])

    def was_read_before(self, step: StepFlow) -> bool:
        """A dialog has to be read before it is closed, and an element that was found may be asked later."""
        if self.sources & {Source.UNKNOWN, Source.DIALOG} or self.aspects <= ONLY_THAT_IT_IS_THERE:
            return False
        return not self.step.opaque and all(read.moment <= step.moment for read in self.reads)

    @property
    def rests_on_a_lookup(self) -> bool:
        """Tells whether the step only finds elements, but claims more than that they are there."""
        if self.claim.is_mere_presence or not self.only_looks_up:
            return False
        # A locator can hold the claim itself, as `//b[.='32']` and `input:checked` do.
        asks_for_the_state = self.claim.state and any(":" in read.locator for read in self.reads)
        return not (asks_for_the_state or any(map(self.compares, self.claim.expected_values)))

    @property
    def sources(self) -> set[Source]:
        return {read.source for read in self.reads}

    @property
    def quotes(self) -> list[Evidence | None]:
        return [*(check.evidence for check in self.checks[:1]), self.step.evidence]

    @property
    def observed(self) -> str:
        return ", ".join(list(dict.fromkeys(f"`{read}`" for read in self.checks[0].reads))[:3])

    def compares(self, value: str) -> bool:
        texts = [text for check in self.checks for text in check.literals] + [read.locator for read in self.reads]
        return any(resembles(value, text) for text in texts)
