"""This judge needs no model. It gives the five reviews by named rules, and says UNKNOWN where it cannot tell."""

from scoring.judging.briefs import Brief
from scoring.judging.rules import alignment, coverage, oracle, step_code
from scoring.judging.rules.behaviors import find_behaviors
from scoring.judging.validation import validate
from scoring.model.agents import Agent
from scoring.model.opinions import Opinion

REVIEWERS = {
    Agent.REQUIREMENT: lambda brief: Opinion(contract=find_behaviors(brief.requirement)),
    Agent.BDD_TRACEABILITY: alignment.review,
    Agent.STEP_CODE: step_code.review,
    Agent.ORACLE_CRITIC: oracle.review,
    Agent.SUITE_COVERAGE: coverage.review,
}


def judge_by_rules(brief: Brief) -> Opinion:
    return validate(REVIEWERS[brief.agent](brief), brief).model_copy(update={"cost_usd": 0.0})
