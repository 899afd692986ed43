"""A bug of ours costs the job or the test that met it, and no more."""

import pytest

from actors.planning import plan as planning
from e2eval import evaluate
from scoring.report import evaluation
from scoring.runners.behave import ANALYSER
from tests.support import case, write_project


def with_a_bug(function, is_hit):
    def broken(*arguments):
        if is_hit(*arguments):
            raise ZeroDivisionError("a bug of ours")
        return function(*arguments)

    return broken


@pytest.fixture
def run(tmp_path):
    cases = {name: [case(then=f"assert el('a').text == '{name}'")] for name in ("good", "bad")}
    project = write_project(tmp_path / "shop", cases)
    return lambda: evaluate(project, output=tmp_path / "out", mode="basic", resume=True)


@pytest.mark.parametrize(
    ("module", "name", "is_hit"),
    [
        (ANALYSER, "verify", lambda test: test.requirement_id == "bad"),
        (planning, "follow_reviews", lambda lookup, test, static: test.requirement_id == "bad"),
        (evaluation, "test_report", lambda known, *_: known.static and known.test.requirement_id == "bad"),
    ],
    ids=["in a job", "in planning", "in scoring"],
)
def test_the_test_is_named_and_the_rest_is_scored(run, monkeypatch, module, name, is_hit):
    with monkeypatch.context() as patch:
        patch.setattr(module, name, with_a_bug(getattr(module, name), is_hit))
        report = run()

    assert [test.test_quality_score is not None for test in report.tests] == [True, False]
    assert not report.complete
    assert any("shop::bad::1" in said and "ZeroDivisionError: a bug" in said for said in report.runtime_warnings)
    assert run().complete


def test_an_answer_that_the_log_cannot_hold_costs_only_its_job(run, monkeypatch):
    verify = ANALYSER.verify

    def with_half_a_pair(test):
        result = verify(test)
        return result.model_copy(update={"own_lines": {"a": {1: "\ud800"}}}) if test.requirement_id == "bad" else result

    monkeypatch.setattr(ANALYSER, "verify", with_half_a_pair)
    assert [test.complete for test in run().tests] == [True, False]
