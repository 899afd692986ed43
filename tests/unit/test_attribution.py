"""The rules that need no browser to be shown."""

import pytest

from scoring.causes.attribution import attribute
from scoring.causes.attribution.case import Case
from scoring.model.experiments import Experiment
from scoring.model.reviews import Finding, Review
from scoring.model.runs import Failure
from scoring.model.source import SourceModel
from scoring.model.trace import Lookup, Request, Scene, Trace, TracedRun
from scoring.runners.behave import ANALYSER
from tests.support import case, make_test

FOUND = Lookup(step=0, using="css selector", value="#total", found=True)
BLOCKED = Request(step=0, method="GET", url="https://cdn.invalid/a.js", kind="Script", error="net::ERR")


def run(outcome="fail", exception="AssertionError", message="", **trace):
    failure = Failure(cause="step", message=message, exception=exception, assertion=exception == "AssertionError")
    failure = None if outcome == "pass" else failure
    return TracedRun(engine="plain", outcome=outcome, seconds=1, failure=failure, trace=Trace(lookups=[FOUND], **trace))


def cause(failed, **more):
    test = make_test(*case(then="assert js('1')"))
    found = attribute(
        Case(test, failed, ANALYSER.verify(test).facts.model_copy(update={"selectors": ()}), SourceModel(), **more)
    )
    assert found.advice
    assert found.evidence or found.origin == "indeterminate"
    return found.origin, found.signals[0]


def reviews(statuses):
    quote = {"field": "excutable_test_step_code", "quote": "assert"}
    findings = [Finding(criterion="c", status=s, severity="critical", reasoning="", evidence=[quote]) for s in statuses]
    return [Review(agent="a", dimension="d", status=finding.status, findings=[finding]) for finding in findings]


@pytest.mark.parametrize(
    ("statuses", "requests", "origin"),
    [
        ("PASS PASS PASS", [], "application_defect"),
        ("PASS FAIL PASS", [], "test_defect"),
        ("PASS WARNING PASS", [], "indeterminate"),
        ("PASS FAIL PASS", [BLOCKED], "indeterminate"),
    ],
)
def test_a_models_reviews_decide_only_once_the_environment_is_ruled_out(statuses, requests, origin):
    assert cause(run(requests=requests), model_reviews=reviews(statuses.split()))[0] == origin


@pytest.mark.parametrize(
    ("exception", "message", "origin"),
    [
        ("NameError", "name 'drivr' is not defined", "test_defect"),
        ("AttributeError", "'WebDriver' object has no attribute 'find_element_by_id'", "environment_issue"),
        ("TypeError", "unsupported operand", "indeterminate"),
    ],
)
def test_exceptions_of_the_step_code(exception, message, origin):
    assert cause(run(exception=exception, message=message))[0] == origin


@pytest.mark.parametrize(
    ("factor", "origin"), [("chance", "indeterminate"), ("timeout", "evaluator_issue"), ("date", "environment_issue")]
)
def test_an_experiment_that_passes_names_the_cause(factor, origin):
    assert cause(run(), experiments=[Experiment(factor=factor, value="3", run=run("pass"))])[0] == origin


def test_a_locale_that_the_browser_does_not_have_rules_nothing_out():
    ignored = Experiment(factor="locale", value="de-DE", run=run(scene=Scene(url="", locale="en-US", elements=[])))
    found = cause(run(), experiments=[ignored], model_reviews=reviews(["FAIL"]))
    assert found == ("indeterminate", "locale_not_tried")
