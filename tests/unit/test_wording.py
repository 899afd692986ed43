from types import SimpleNamespace

import pytest
from rich.console import Console

from e2eval.reports.terminal import table_of
from e2eval.reports.wording import changes, counts, wins
from scoring.comparing import comparison
from scoring.comparing.overview import share
from scoring.model.mutants import MutationPlan
from scoring.model.runs import Outcome
from scoring.report.warnings import what_is_not_mutated
from scoring.studies.arms import Contrast


def test_counted_nouns_take_a_plural_and_verdicts_do_not():
    found = {"other_survivor": 5, "contract_or_dataset_mismatch": 4, "killed": 3, "pass": 2, "incidental_kill": 1}
    assert counts(found) == "5 other survivors, 4 contract or dataset mismatches, 3 killed, 2 pass, 1 incidental kill"


@pytest.mark.parametrize(("count", "said"), [(1, "too few to tell"), (5, "too few to tell"), (6, "a real difference")])
def test_wins_need_as_many_requirements_as_differences_do(count, said):
    differences = {"quality": comparison.overall_change([1.0] * count)}
    assert said in wins(Contrast(arm="a", against="b", differences=differences, win_rate=share(count, count), ties=0))


def test_a_waived_regression_is_counted_apart():
    alike = {"record_key": "k", "title": None, "change": "regressed", "rule": "now_fails", "detail": ""}
    found = [comparison.TestChange(**alike, waived_because=reason) for reason in (None, "Known")]
    assert changes(found) == "1 regressed, 1 regressed but waived"


@pytest.mark.parametrize(("length", "has_titles"), [(20, True), (40, False)])
def test_a_table_breaks_no_word_at_80_columns(monkeypatch, capsys, length, has_titles):
    monkeypatch.setenv("COLUMNS", "80")
    row = ("x" * length, "The subscription is renewed", "env_error", "82.5 (no runtime evidence)", "critical")
    Console().print(table_of(("Test", "Scenario", "Run", "Score", "Risk"), [row]), crop=False)
    said = capsys.readouterr().out
    assert set(said.split()) >= {row[0], "env_error", "evidence)", "critical"}
    assert ("subscription" in said, max(map(len, said.splitlines()))) == (has_titles, 80)


def test_no_mutants_are_not_blamed_on_the_operators_when_no_test_ran():
    def note(*outcomes):
        evidence = [SimpleNamespace(baseline=SimpleNamespace(outcome=outcome, passed=False)) for outcome in outcomes]
        return next(what_is_not_mutated(MutationPlan(is_served=True), None, None, evidence, None))

    assert "no test could be run" in note(Outcome.ENV_ERROR)
    assert "operators" in note(Outcome.ENV_ERROR, Outcome.FAIL)
