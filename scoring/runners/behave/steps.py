"""Finds the step definitions that a Behave scenario uses."""

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.binding import bind, bind_as_older_behave
from scoring.analysis.steps.definitions import find_definitions
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.modules import parse_module
from scoring.model.inventory import Test


def analyse(test: Test, scenario: Scenario | None) -> Analysis | None:
    """Raises UnloadableError if the step code would not load, with a scenario or without."""
    code = {path: text for path, text in test.project.files.items() if path.endswith(".py")}
    modules = tuple(parse_module(path, text, is_a_record=test.is_record) for path, text in code.items())
    definitions = find_definitions(modules)
    if scenario is None:
        return None
    bound = {}
    # A suite of the user's own may run on any Behave, so a step is missing only if none would bind it.
    for step in scenario.steps:
        if not test.is_record and not bind(step, definitions.known):
            older = bind_as_older_behave(step, definitions.known)
            if older:
                bound[step] = older
    return Analysis(scenario, modules, definitions, bound)
