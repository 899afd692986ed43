from pathlib import Path
from types import SimpleNamespace

import pytest

from e2eval import evaluate
from e2eval.reports.fitting import print_table, table_of
from e2eval.reports.markdown import TEMPLATES
from e2eval.reports.terminal import print_closing_table
from e2eval.reports.wording import changes, counts, wins
from scoring.comparing import comparison
from scoring.comparing.overview import share
from scoring.model.mutants import MutationPlan
from scoring.model.runs import Outcome
from scoring.report.warnings import what_is_not_mutated
from scoring.studies.arms import Contrast
from tests.support import case, write_project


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


def test_a_table_breaks_no_word_at_80_columns(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    row = ("x" * 20, "The subscription is renewed", "env_error", "82.5 (no runtime evidence)", "critical")
    print_table(table_of(("Test", "Scenario", "Run", "Score", "Risk"), [row]))
    said = capsys.readouterr().out
    assert set(said.split()) >= {row[0], "subscription", "env_error", "evidence)", "critical"}
    assert max(map(len, said.splitlines())) == 80


def test_long_names_stay_whole_in_closing_lines_of_80_columns(tmp_path, monkeypatch, capsys):
    title = "A returning customer renews a yearly subscription with a saved card and a code"
    report = evaluate(write_project(tmp_path / "shop", {"1": [case(title=title)]}), output=tmp_path / "out")
    monkeypatch.setenv("COLUMNS", "80")
    print_closing_table(report, Path("out"))
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert any(line.startswith(f"1::1 {title[:70]}") for line in lines)


def test_code_keeps_the_spaces_around_it_in_markdown():
    assert TEMPLATES.filters["prose"]("It reads `say(`a` + `b`)`.") == "It reads `say(`a `+` b`)`."


def test_no_mutants_are_not_blamed_on_the_operators_when_no_test_ran():
    def note(*outcomes):
        evidence = [SimpleNamespace(baseline=SimpleNamespace(outcome=outcome, passed=False)) for outcome in outcomes]
        return next(what_is_not_mutated(MutationPlan(is_served=True), None, None, evidence, None))

    assert "no test could be run" in note(Outcome.ENV_ERROR)
    assert "operators" in note(Outcome.ENV_ERROR, Outcome.FAIL)
