"""No finding says that a check cannot fail once it has killed a mutant."""

import pytest

from scoring.judging import briefs
from scoring.judging.rules import judge_by_rules
from scoring.model.agents import TEST_REVIEWERS
from scoring.model.mutants import Mutant
from scoring.model.pairs import MutantRun
from scoring.model.runs import Failure, Run, Step
from scoring.model.scope import Scope
from scoring.model.values import Place
from scoring.report import tests as reports
from scoring.runners.behave import ANALYSER
from scoring.scores.evidence import TestEvidence
from scoring.scores.matrix import Matrix, Row
from tests.support import case, make_test

THEN = Step(type="then", text="I check", line=5)
SWALLOWED = "try:\n    assert el('total').text == '3'\nexcept AssertionError:\n    pass"


def report(then, failing_at=None, **failure):
    """One mutant is killed by this failure, on the line of step code that holds `failing_at`."""
    gherkin, code = case(then=then)
    test = make_test(gherkin, code, requirement="I act, and I check the total.")
    static = ANALYSER.verify(test)
    opinions = {agent: [judge_by_rules(briefs.test_brief(agent, test, static.facts, ()))] for agent in TEST_REVIEWERS}
    pairs = {}
    if failing_at:
        line = code[: code.index(failing_at)].count("\n") + 1
        place = Place(file="features/steps/steps.py", line=line)
        failed = Failure(**{"cause": "step", "message": "", "step": THEN, "code": place} | failure)
        pairs["m"] = MutantRun(run=Run(engine="fast", outcome="fail", seconds=0, failure=failed), mutant_ran=True)
    mutant = Mutant(mutant_id="m", operator="x", file="a.js", start=0, end=1, line=1, original="", replacement="")
    matrix = Matrix([mutant], {test.record_key: Row("", pairs)})
    evidence = TestEvidence(test, static=static, opinions=opinions)
    return reports.test_report(evidence, matrix, None, Scope(mode="full", judge="rules"))


def faults(scored):
    static = (review for review in scored.reviews if review.judge or review.dimension == "robustness")
    return {finding.criterion for review in static for finding in review.findings if finding.status.adverse}


@pytest.mark.parametrize("then", [SWALLOWED, "assert (\n    1 + 1\n)"])
def test_an_assertion_that_kills_takes_the_findings_and_the_gate_away(then):
    read = report(then)
    run = report(then, "assert", assertion=True)

    assert (read.hard_gates, read.dimension_scores["oracle_strength"]) == (("critical_oracle_gap",), 0)
    assert {"no_oracle", "nothing_checked"} < faults(read)
    assert (run.hard_gates, faults(run), run.basic_test_quality_score) == ((), set(), 100)


def test_other_faults_stand():
    run = report("time.sleep(1)\nassert 1 + 1\nassert True", "assert 1", assertion=True)
    [constant] = [f for review in run.reviews for f in review.findings if f.criterion == "constant_assertion"]

    assert faults(run) == {"constant_assertion", "fixed_sleep"}
    assert [evidence.quote for evidence in constant.evidence] == ["assert True"]
    assert report("time.sleep(1)\nassert 1", "assert", assertion=True).dimension_scores["robustness"] == 0.5


def test_a_missing_element_shows_that_the_step_can_fail_but_not_that_its_assertion_can():
    run = report(SWALLOWED, "assert", exception="NoSuchElementException")
    assert (run.hard_gates, faults(run)) == ((), {"swallowed_check", "only_a_lookup"})


def test_a_teardown_that_kills_is_an_oracle():
    run = report("pass", "pass", cause="hook", hook="cleanup", step=None, assertion=True)
    assert (run.hard_gates, faults(run)) == ((), set())


def test_tripping_before_the_then_step_overrules_nothing():
    tripped = report(SWALLOWED, "pass", step=Step(type="when", text="I act", line=4), exception="KeyError")
    assert faults(tripped) == faults(report(SWALLOWED))
