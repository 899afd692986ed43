"""Finds the versions behind the keys of a log of format 1, whose starts did not record them."""

from collections.abc import Callable

from actors.log.events import RunStarted, Versions
from actors.log.keys import Keys
from scoring.model.agents import Agent

RELEASED = Versions(
    layout=1, static=4, rules=3, model=1, engine=4, source=2, operators=3, coverage=1, inspection=1, scores=1
)
RELEASED_PROMPTS = {
    Agent.REQUIREMENT: "4e913e0a010b4ff2c3e71877188c2a13",
    Agent.BDD_TRACEABILITY: "da2823965979527a27a580a53f980633",
    Agent.STEP_CODE: "41a9571910a6fa8a6e98fa06102ec036",
    Agent.ORACLE_CRITIC: "6c543676de371106df8354c200bdbd47",
    Agent.SUITE_COVERAGE: "ec197d7a93c0570acdcc51c8f1d4a88c",
    Agent.WHICH_IS_BETTER: "64a0edf0cf048f9278eb63ce6665aaba",
    Agent.WHICH_IS_THE_REFERENCE: "62bfb6c756741e144a96ef8956bdd93c",
    Agent.TEST_WRITER: "637b10529423d8b19c76b5456720140d",
}


def versions_of_format_1(started: RunStarted, is_answered: Callable[[str], object]) -> Versions:
    """Builds from shortly before the release differ in their static analysis. The log's answers show which."""
    versions = RELEASED
    if started.model and not started.model.prompts:
        versions = versions.model_copy(update={"prompts": dict(RELEASED_PROMPTS)})
    for static in range(RELEASED.static, 0, -1):
        candidate = versions.model_copy(update={"static": static})
        if is_answered(Keys(started, candidate).static(started.inventory.tests[0])):
            return candidate
    return versions
