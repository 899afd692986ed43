"""Analyses a scenario of playwright-bdd: binds its steps, and follows them with their hooks and fixtures."""

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.gherkin import Scenario
from scoring.model.inventory import Test
from scoring.runners.playwright.bdd.definitions import definitions_in
from scoring.runners.playwright.bdd.features import tags_of_test
from scoring.runners.playwright.bdd.interpreter import ScenarioInterpreter
from scoring.runners.playwright.outline import outline_of

HAS_OTHER_STEPS = "has_other_steps"
"""A scenario's details have this if its configuration names step code that is not among the project's files."""


def code_of(test: Test) -> dict[str, str]:
    return {path: text for path, text in test.project.files.items() if path != test.file}


def analyse(test: Test, scenario: Scenario | None) -> Analysis | None:
    """Raises UnloadableError if the step code does not parse."""
    outline = outline_of(code_of(test) or {"(no steps).js": ""})
    if scenario is None:
        return None
    definitions = definitions_in(outline, has_others=HAS_OTHER_STEPS in test.details)
    interpreter = ScenarioInterpreter(outline, definitions, scenario, tags_of_test(test))
    flow = interpreter.follow(interpreter.bindings)
    return Analysis(scenario, outline.scripts, definitions, interpreter.bindings, flow, interpreter.collected)
