"""A Then step as the rules see it: what its sentence claims, and what its checks read."""

from dataclasses import dataclass
from functools import cached_property

from scoring.flow.facts import (
    Check,
    CheckKind,
    DataFlow,
    Read,
    Source,
    StepFlow,
)
from scoring.judging.rules.claims import Claim, resembles
from scoring.reviews import Evidence

ONLY_THAT_IT_IS_THERE = {"presence", "visible"}


@dataclass(frozen=True)
class Result:
    step: StepFlow
    flow: DataFlow

    @cached_property
    def claim(self) -> Claim:
        return Claim(self.step.text)

    @cached_property
    def checks(self) -> list[Check]:
        """Those that can fail, assertions first."""
        sound = [check for check in self.step.checks if not check.flaw]
        return sorted(sound, key=lambda check: list(CheckKind).index(check.kind))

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
    def rests_on_a_lookup(self) -> bool:
        """It only finds elements, and claims more than that they are there."""
        if self.claim.is_mere_presence or any(check.kind is not CheckKind.LOOKUP for check in self.checks):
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
