"""Finds the step definitions that a Behave scenario uses."""

from functools import lru_cache

from scoring.analysis.analysis import Analysis, as_behave_would
from scoring.analysis.steps.binding import bind, bind_as_older_behave
from scoring.analysis.steps.definitions import Definitions, find_definitions
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.modules import Module, UnloadableError, parse_module
from scoring.model.inventory import Test


def analyse(test: Test, scenario: Scenario | None) -> Analysis | None:
    """Raises UnloadableError if the step code would not load, with a scenario or without."""
    code = tuple(file for file in test.project.files.items() if file[0].endswith(".py"))
    loaded = _load(code, is_a_record=test.is_record)
    if isinstance(loaded, UnloadableError):
        raise loaded.with_traceback(None)
    modules, definitions = loaded
    if scenario is None:
        return None
    bound = {}
    # A suite of the user's own may run on any Behave, so a step is missing only if none would bind it.
    for step in scenario.steps:
        if not test.is_record and not bind(step, definitions):
            older = bind_as_older_behave(step, definitions)
            if older:
                bound[step] = older
    return as_behave_would(scenario, modules, definitions, bound)


@lru_cache(maxsize=8)
def _load(
    code: tuple[tuple[str, str], ...], *, is_a_record: bool
) -> tuple[tuple[Module, ...], Definitions] | UnloadableError:
    """Scenarios that share their code share this work. An error is returned, so that it is cached too."""
    try:
        modules = tuple(parse_module(path, text, is_a_record=is_a_record) for path, text in code)
        return modules, find_definitions(modules)
    except UnloadableError as error:
        return error
