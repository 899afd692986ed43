"""Agreement with labels, and the gate on it."""

import json

import pytest

from e2eval import evaluate
from e2eval.dashboard.labelling import LabelChoice, keep_choice
from e2eval.demo import DEMO_LABELS
from scoring.model.reviews import Finding, Review, Status
from scoring.studies.calibration import LabelComparison, calibrate
from tests.forking import run_forked
from tests.judges.test_rules_judge import REQUIREMENT, scenario
from tests.support import run_command, write_project


def test_the_figures_of_a_known_table():
    finding = Finding(criterion="c", status="PASS", severity="info", reasoning="")
    shared = {
        "agent": "a",
        "dimension": "d",
        "findings": [finding],
        "quotes_given": 4,
        "quotes_invented": 1,
        "cost_usd": 0.01,
    }
    table = {("PASS", "PASS"): 20, ("PASS", "FAIL"): 5, ("FAIL", "PASS"): 10, ("FAIL", "FAIL"): 15}
    found = calibrate(
        "j",
        "a",
        [LabelComparison(Status(a), Review(status=b, **shared)) for (a, b), n in table.items() for _ in range(n)],
    )

    assert (found.accuracy, found.kappa) == pytest.approx((0.7, 0.4))
    assert (found.precision, found.recall, found.f1, found.false_pass_rate) == pytest.approx((0.75, 0.6, 2 / 3, 0.4))
    assert (found.invented_quote_share, found.cost_per_verified_finding) == pytest.approx((0.25, 0.01))
    assert found.kappa_interval == pytest.approx((0.15, 0.65), abs=0.05)
    assert found.confusion["FAIL"] == {"PASS": 10, "FAIL": 15}


@pytest.mark.parametrize(("count", "wrong", "exit_code"), [(30, 0, 0), (29, 0, 1), (30, 9, 1)])
def test_the_gate_needs_thirty_labels_and_the_kappa(tmp_path, count, wrong, exit_code):
    blind = scenario(then=("the total is right", "pass"))
    project = write_project(tmp_path / "p", {"1": [scenario(), blind] * 15}, description=REQUIREMENT)
    labels = [
        {
            "case_id": str(n),
            "source_record_key": f"p::1::{n + 1}",
            "focus": "oracle_critic",
            "expected_status": ["PASS", "FAIL"][(n + (n < wrong)) % 2],
        }
        for n in range(count)
    ]
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    done = run_forked(
        "e2eval", "calibrate", "--golden", tmp_path / "labels.json", "--dataset", project, "--min-kappa", 0.6
    )
    assert (done.returncode, done.stdout.split()[0]) == (exit_code, str(count - wrong))


def test_the_original_command_compares_the_demos_labels_and_skips_absent_tests(tmp_path):
    run_forked("test-evaluator", "--judge", "rules", "--limit", 2, cwd=tmp_path)
    done = run_command("test-evaluator-calibrate", "--evaluation", "reports/latest/evaluation.json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["matched"], report["compared"], report["skipped"]) == (0, 6, 6, 24)


def test_a_bad_label_is_named(tmp_path):
    (tmp_path / "labels.json").write_text('[{"case_id": "a", "source_record_key": "k", "focus": "vibes"}]')
    done = run_forked("e2eval", "calibrate", "--golden", tmp_path / "labels.json")
    assert done.returncode == 2
    assert "label 1, focus" in done.stderr


def test_labels_for_other_code_are_skipped_in_the_run_that_they_name(tmp_path):
    project = write_project(tmp_path / "p", {"1": [scenario()]}, description=REQUIREMENT)
    [test] = evaluate(project, mode="basic", judge="rules", output=tmp_path / "run").tests
    file = tmp_path / "labels.json"
    for digest, status in [("older code", "FAIL"), (test.content_digest, "PASS")]:
        choice = LabelChoice(
            source_record_key=test.record_key, focus="oracle_critic", expected_status=status, content_digest=digest
        )
        keep_choice(file, choice, tmp_path / "run")
    done = run_forked("e2eval", "calibrate", "--golden", file)
    assert done.stdout.startswith("1 of 1 verdicts agree with their labels; 1 labels skipped.")
    assert "1 was given for other code" in done.stdout
    assert f"Used the run {tmp_path / 'run'}" in done.stdout
    assert "demo" not in done.stderr


def test_a_label_that_names_no_code_keeps_its_note_and_its_neighbours(tmp_path):
    usual = {"case_id": "mine", "source_record_key": "k", "expected_status": "PASS", "run": 3}
    file = tmp_path / "labels.json"
    file.write_text(json.dumps([usual | {"focus": "step_code"}, usual | {"focus": "oracle_critic"}]))
    keep_choice(file, LabelChoice(source_record_key="k", focus="step_code", expected_status="FAIL", content_digest="d"))
    assert json.loads(file.read_text()) == [
        usual | {"focus": "step_code", "expected_status": "FAIL", "content_digest": "d"},
        usual | {"focus": "oracle_critic"},
    ]


def test_it_says_that_it_judges_the_demo():
    done = run_forked("e2eval", "calibrate", "--golden", DEMO_LABELS)
    assert "Judged the demo" in done.stderr
