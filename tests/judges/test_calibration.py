"""Agreement with labels, and the gate on it."""

import json

import pytest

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
