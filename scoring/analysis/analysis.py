"""An analysis holds one test's scenario, its step definitions, and what the code that it uses does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring.analysis.flow.behave_calls import BehaveInterpreter
from scoring.analysis.flow.collected import Collected
from scoring.analysis.steps.binding import ambiguous_pairs, bind
from scoring.analysis.steps.definitions import Definition, Definitions
from scoring.analysis.steps.gherkin import GherkinStep, Scenario
from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import DataFlow
from scoring.model.reviews import Evidence


@dataclass(frozen=True)
class Analysis:
    scenario: Scenario
    modules: Sequence[Module]
    definitions: Definitions
    bindings: Mapping[GherkinStep, Definition | None]
    """It is empty for a test without Gherkin, whose steps are its own statements."""
    flow: DataFlow
    collected: Collected
    ambiguous: Sequence[tuple[Definition, Definition]] = ()
    """The runner would refuse to load these pairs."""

    @property
    def unbound(self) -> list[GherkinStep]:
        return [step for step, definition in self.bindings.items() if not definition]

    @property
    def locators(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.collected.locators))

    @property
    def functions(self) -> dict[Function, Module]:
        return self.collected.functions

    @property
    def fixed_sleeps(self) -> list[Evidence]:
        return self.collected.fixed_sleeps

    def calls_to(self, name: str) -> list[Evidence]:
        """Returns the calls of anything whose dotted name ends in this name, once for each place in the code."""
        calls = self.collected.calls.items()
        return [module.evidence(call) for call, (dotted, module) in calls if f".{dotted}".endswith(f".{name}")]


def as_behave_would(
    scenario: Scenario, modules: Sequence[Module], definitions: Definitions, bound: Mapping[GherkinStep, Definition]
) -> Analysis:
    """`bound` has the steps whose code is known already."""
    bindings = {step: bound.get(step) or bind(step, definitions) for step in scenario.steps}
    interpreter = BehaveInterpreter(modules, definitions, scenario.language)
    flow = interpreter.follow(bindings)
    return Analysis(scenario, modules, definitions, bindings, flow, interpreter.collected, ambiguous_pairs(definitions))
