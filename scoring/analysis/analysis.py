"""An analysis holds one test's scenario, its step definitions, and what the code that it uses does."""

from collections.abc import Mapping, Sequence

from scoring.analysis.flow.interpreter import Interpreter
from scoring.analysis.steps.binding import ambiguous_pairs, bind
from scoring.analysis.steps.definitions import Definition, Definitions
from scoring.analysis.steps.gherkin import GherkinStep, Scenario
from scoring.analysis.steps.modules import Module
from scoring.model.reviews import Evidence


class Analysis:
    def __init__(
        self,
        scenario: Scenario,
        modules: Sequence[Module],
        definitions: Definitions,
        bound: Mapping[GherkinStep, Definition],
    ) -> None:
        """`bound` has the steps whose code is known already."""
        self.scenario = scenario
        self.modules = modules
        self.definitions = definitions
        self.bindings = {step: bound.get(step) or bind(step, definitions) for step in scenario.steps}
        self.unbound = [step for step, definition in self.bindings.items() if not definition]
        self.ambiguous = ambiguous_pairs(definitions)
        interpreter = Interpreter(modules, definitions, scenario.language)
        self.flow = interpreter.follow(self.bindings)
        self.locators = tuple(dict.fromkeys(interpreter.collected.locators))
        self.functions = interpreter.collected.functions
        self._calls = interpreter.collected.calls
        self.fixed_sleeps = interpreter.collected.fixed_sleeps

    def calls_to(self, name: str) -> list[Evidence]:
        """Returns the calls of anything whose dotted name ends in this name, once for each place in the code."""
        return [
            module.evidence(call) for call, (dotted, module) in self._calls.items() if f".{dotted}".endswith(f".{name}")
        ]
