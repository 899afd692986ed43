"""What to fix first, waivers, and the commands that look into one test."""

import json

import pytest

from e2eval import InputError, evaluate, load_evaluation
from scoring.report.faults import faults_of
from scoring.report.fixes import fixes_of
from scoring.report.unnoticed import unnoticed_in
from tests.forking import run_forked
from tests.support import case, write_project

VERDICTS = "Verdicts: 1 partial, 1 blind, 1 failing."


def test_the_gravest_come_first_and_a_shared_fault_stands_once(base):
    fixes = load_evaluation(base).fixes
    assert [fix.keys for fix in fixes if fix.rule == "fixed_sleep"] == [["shop::1::2", "shop::1::3"]]
    assert (fixes[0].severity, fixes[-1].severity) == ("critical", "minor")
    assert run_forked("e2eval", "report", base).stdout.startswith(f"{VERDICTS}\n\nFix first\n\n1. shop::1::")
    assert (base / "summary.md").read_text(encoding="utf-8").split("\n")[2:5] == [f"**{VERDICTS}**", "", "## Fix first"]


def test_failures_with_the_same_advice_are_one_fix_only_if_the_same_step_fails(base):
    failing = load_evaluation(base).tests[2]

    def twin(key, step):
        failure = failing.runtime.failure
        failure = failure.changed(step=failure.step.changed(text=step))
        return failing.model_copy(update={"record_key": key, "runtime": failing.runtime.changed(failure=failure)})

    fixes = fixes_of(faults_of([twin("a", "I pay"), twin("b", "I leave"), twin("c", "I pay")], []), [])
    assert [fix.keys for fix in fixes if fix.kind == "failure"] == [["a", "c"], ["b"]]


@pytest.mark.parametrize(
    ("count", "is_a_selection", "who"),
    [(2, False, "No test"), (3, False, "No passing test"), (2, True, "No selected test")],
)
def test_a_fault_is_said_to_go_unnoticed_only_by_the_tests_that_faced_it(base, count, is_a_selection, who):
    report = load_evaluation(base)
    mutants = [mutant.changed(status="survived") for mutant in report.mutation_results["shop"]]
    faults = unnoticed_in("shop", mutants, report.tests[:count], is_a_selection=is_a_selection)
    assert {fault.occurrence.problem.partition(" notices")[0] for fault in faults} == {who}


@pytest.mark.parametrize("is_in_checked_text", [True, False])
def test_a_lost_write_that_a_check_let_pass_is_left_to_that_check(base, is_in_checked_text):
    report = load_evaluation(base)
    test = report.tests[1]
    survivor = test.mutation.survivors[0].changed(is_in_checked_text=is_in_checked_text)
    test = test.model_copy(update={"mutation": test.mutation.changed(survivors=[survivor])})
    [mutant] = [m for m in report.mutation_results["shop"] if m.mutant_id == survivor.mutant.mutant_id]
    lost = mutant.changed(status="survived", operator="write_removal")
    rules = [fault.rule for fault in unnoticed_in("shop", [lost], [test], is_a_selection=False)]
    assert ("unnoticed_write_removal" in rules) != is_in_checked_text


def test_every_output_has_the_verdicts_and_a_failing_test_shows_no_score(base):
    assert [test["verdict"] for test in json.loads((base / "evaluation.json").read_text())["tests"]] == [
        "partial",
        "blind",
        "failing",
    ]
    for name in ("summary.md", "report.html", "junit.xml", "results.sarif", "projects/shop/project_summary.md"):
        assert "failing (test defect)" in (base / name).read_text(encoding="utf-8")
    assert "Score N/A" in run_forked("e2eval", "explain", base, "shop::1::3").stdout


def test_basic_mode_says_that_it_has_proved_nothing(tmp_path):
    project = write_project(tmp_path / "shop", {"1": [case(then="assert el('total').text == '12'")]})
    assert run_forked("e2eval", "run", project, "--output", tmp_path / "out").stdout.startswith("Basic Mode has proved")
    [test] = load_evaluation(tmp_path / "out").tests
    assert (test.verdict, test.risk == "low") == ("not_shown", False)


def test_explain_gives_the_weights_the_cap_and_the_survivors(base):
    shown = run_forked("e2eval", "explain", base, "shop::1::2").stdout
    assert "mutation_effectiveness      25  0.00" in shown
    assert "critical_oracle_gap makes the risk critical, and caps the score at 50" in shown
    assert "`#total` showed `-12`, not `12`" in shown
    unknown = run_forked("e2eval", "explain", base, "9")
    assert (unknown.returncode, "such as shop::1::1" in unknown.stderr) == (2, True)


def test_replay_runs_a_test_again_with_or_without_a_mutant(base):
    minus = next(m.mutant_id for m in load_evaluation(base).mutation_results["shop"] if m.kills and m.original == "+")
    log = (base / "events.sqlite").read_bytes()
    assert "shop::1::3: fail" in run_forked("e2eval", "replay", base, "3").stdout
    assert "`+` became `-`: killed" in run_forked("e2eval", "replay", base, "1::1", "--mutant", minus[:8]).stdout
    assert "showed `-12`, not `12`" in run_forked("e2eval", "replay", base, "2", "--mutant", minus).stdout
    assert (base / "events.sqlite").read_bytes() == log


@pytest.fixture
def project(tmp_path):
    sound = case(when="el('add').click()", then="assert el('total').text == '12'")
    return write_project(tmp_path / "p", {"1": [sound, case(when="el('add').click()")]})


def test_fail_under_and_a_waiver_that_moves_no_score(project, tmp_path):
    def run(*flags):
        done = run_forked("e2eval", "run", project, "--output", tmp_path / "out", "--quiet", *flags)
        return done.returncode, done.stderr, load_evaluation(tmp_path / "out")

    code, _, plain = run("--fail-under", 10)
    threshold = plain.tests[0].test_quality_score
    assert code == 0
    code, said, _ = run("--fail-under", threshold)
    assert (code, f"is under {threshold:g}" in said) == (1, True)

    (tmp_path / "w.toml").write_text("[[waive]]\nfinding = '*'\ntest = '1::2'\nreason = 'A smoke test.'")
    code, _, waived = run("--fail-under", threshold, "--config", tmp_path / "w.toml")
    assert (code, waived.tests) == (0, plain.tests)
    assert {fix.waived_because for fix in waived.fixes if "p::1::2" in fix.keys} == {"A smoke test."}


def test_what_is_unknown_or_unfinished_never_passes_a_gate(project, tmp_path):
    assert "no score" in evaluate(project, output=tmp_path / "a", judge="none", fail_under=0).gate_failures[0]
    assert evaluate(project, output=tmp_path / "b", max_time=0, fail_under=0).gate_failures == ["the run is incomplete"]


def test_a_waiver_that_matches_nothing_is_named(project, tmp_path):
    report = evaluate(project, output=tmp_path / "a", mode="basic", waive=[{"finding": "fixd_sleep", "reason": "r"}])
    assert any("'fixd_sleep' for '*' matches no finding" in warning for warning in report.runtime_warnings)


def test_a_waiver_needs_a_reason(project):
    with pytest.raises(InputError, match="reason"):
        evaluate(project, waive=[{"finding": "fixed_sleep", "reason": " "}])
