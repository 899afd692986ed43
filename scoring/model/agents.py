"""This module names the judges and their agents, and defines the contract that they judge against."""

from enum import StrEnum

from scoring.model.values import Value

MOST_BEHAVIORS = 6


class Judge(StrEnum):
    MODEL = "model"
    RULES = "rules"
    NONE = "none"


class Agent(StrEnum):
    REQUIREMENT = "requirement"
    BDD_TRACEABILITY = "bdd_traceability"
    STEP_CODE = "step_code"
    ORACLE_CRITIC = "oracle_critic"
    SUITE_COVERAGE = "suite_coverage"
    WHICH_IS_BETTER = "which_is_better"
    WHICH_IS_THE_REFERENCE = "which_is_the_reference"
    TEST_WRITER = "test_writer"


DIMENSIONS = {
    Agent.BDD_TRACEABILITY: "spec_alignment",
    Agent.STEP_CODE: "step_traceability",
    Agent.ORACLE_CRITIC: "oracle_strength",
    Agent.SUITE_COVERAGE: "suite_adequacy",
}
CHOOSERS = (Agent.WHICH_IS_BETTER, Agent.WHICH_IS_THE_REFERENCE)
TEST_REVIEWERS = (Agent.BDD_TRACEABILITY, Agent.STEP_CODE, Agent.ORACLE_CRITIC)


def reviewers_of(*, has_gherkin: bool) -> tuple[Agent, ...]:
    """The others compare a test's Gherkin with its requirement or its code."""
    return TEST_REVIEWERS if has_gherkin else (Agent.ORACLE_CRITIC,)


class Behavior(Value):
    """One independent thing that a requirement promises and a test could observe."""

    behavior_id: str
    statement: str
    quote: str = ""
    """These are the words of the requirement that it rests on."""


Contract = tuple[Behavior, ...]
