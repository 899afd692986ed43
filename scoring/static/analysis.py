"""One test, read: its scenario, its definitions, and what the code that it uses does."""

import ast
from dataclasses import dataclass
from functools import cached_property

from scoring.static.binding import ambiguous_pairs, bind
from scoring.static.checks import Check, find_checks
from scoring.static.definitions import Definition, Definitions
from scoring.static.gherkin import GherkinStep, Scenario
from scoring.static.modules import Module
from scoring.static.usage import Usage, Use


@dataclass(frozen=True)
class Analysis:
    scenario: Scenario
    modules: list[Module]
    definitions: Definitions

    @cached_property
    def unbound(self) -> list[GherkinStep]:
        return [step for step in self.scenario.steps if not bind(step, self.definitions.known)]

    @cached_property
    def ambiguous(self) -> list[tuple[Definition, Definition]]:
        return list(ambiguous_pairs(self.definitions.known))

    @cached_property
    def uses(self) -> list[Use]:
        return Usage(self.modules, self.definitions.known).of(self.scenario.steps)

    @cached_property
    def checks(self) -> list[Check]:
        """One for each place in the code. A helper's check counts if any caller lets it fail."""
        flawed_first = sorted(find_checks(self.uses), key=lambda check: check.flaw is None)
        return list({check.use.node: check for check in flawed_first}.values())

    @cached_property
    def calls(self) -> list[tuple[str, Use]]:
        """With their dotted names, once for each place in the code."""
        unique = {use.node: use for use in self.uses if isinstance(use.node, ast.Call)}
        return [(use.place.module.dotted_name(call.func), use) for call, use in unique.items()]

    def calls_to(self, name: str) -> list[Use]:
        return [use for dotted, use in self.calls if f".{dotted}".endswith(f".{name}")]

    @cached_property
    def strings(self) -> list[tuple[str, Use]]:
        return [
            (use.node.value, use)
            for use in self.uses
            if isinstance(use.node, ast.Constant) and isinstance(use.node.value, str)
        ]
