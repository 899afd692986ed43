"""One test, read: its scenario, its definitions, and what the code that it uses does."""

from scoring.flow.interpreter import Interpreter
from scoring.reviews import Evidence
from scoring.static.binding import ambiguous_pairs, bind
from scoring.static.definitions import Definitions
from scoring.static.gherkin import Scenario
from scoring.static.modules import Module


class Analysis:
    def __init__(self, scenario: Scenario, modules: list[Module], definitions: Definitions) -> None:
        self.scenario, self.modules, self.definitions = scenario, modules, definitions
        self.bindings = {step: bind(step, definitions.known) for step in scenario.steps}
        self.unbound = [step for step, definition in self.bindings.items() if not definition]
        self.ambiguous = list(ambiguous_pairs(definitions.known))
        interpreter = Interpreter(modules, definitions.known)
        self.flow = interpreter.follow(self.bindings)
        self.locators = tuple(dict.fromkeys(interpreter.collected.locators))
        self._calls = interpreter.collected.calls

    def calls_to(self, name: str) -> list[Evidence]:
        """Calls of anything whose dotted name ends so, once for each place in the code."""
        return [
            module.evidence(call) for call, (dotted, module) in self._calls.items() if f".{dotted}".endswith(f".{name}")
        ]
