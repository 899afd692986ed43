"""The demo, from a wheel that is unpacked outside the checkout."""

import compileall
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from e2eval import load_evaluation
from tests.browsing import read_on_a_phone

CHECKOUT = Path(__file__).parents[2]


def run_from_a_wheel(tmp_path, arguments):
    """Returns what the command prints."""
    [wheel] = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    for folder in ("sandbox", "e2eval/demo"):  # as pip would, or else each worker compiles the first
        compileall.compile_dir(tmp_path / "site" / folder, quiet=1)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    command = [sys.executable, "-m", "e2eval", *arguments]
    return subprocess.run(command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_demo_tells_strong_from_weak_from_blind_from_broken(tmp_path):
    arguments = ["demo", "--output", "out", "--config", "full", "--workers", "2", "--runner-timeout", "200"]
    arguments += ["--no-coverage"]  # other tests measure it
    printed = run_from_a_wheel(tmp_path, arguments)
    report = load_evaluation(tmp_path / "out")

    def called(word):
        return [test for test in report.tests if word in test.scenario_title]

    assert report.runtime_warnings == []
    verdicts = {word: {test.verdict for test in called(word)} for word in ("Strong", "Weak", "Blind", "Broken")}
    assert verdicts == {"Strong": {"strong"}, "Weak": {"partial"}, "Blind": {"blind"}, "Broken": {"failing"}}
    assert [(test.test_quality_score, test.risk) for test in called("Strong")] == [(100, "low")] * 4
    assert [test.mutation_score for test in called("Weak")] == [100 * 3 / 8, 100 * 4 / 9]
    assert [(test.test_quality_score, test.hard_gates) for test in called("Blind")] == [
        (65, ("mutation_score_zero",)),
        (
            37.5,
            (
                "critical_oracle_gap",
                "mutation_score_zero",
            ),
        ),
    ]
    assert [test.runtime_trace.failure_attribution.origin for test in called("Broken")] == [
        "test_defect",
        "indeterminate",
    ]
    summary = (tmp_path / "out/projects/tea-shop/project_summary.md").read_text()
    assert "`#total` showed `-12`, not `12`" in summary
    assert '+    And the total displays "24"' in printed


def test_the_served_demo_finds_a_wrong_discount_that_no_test_notices(tmp_path):
    arguments = ["demo", "--served", "--offline", "--workers", "2", "--runner-timeout", "200"]
    arguments += ["--quiet"]  # which leaves out the patch, whose proof would double the time
    run_from_a_wheel(tmp_path, arguments)
    output = tmp_path / "reports/demo-served"
    report = load_evaluation(output)
    tests = {test.scenario_title: test for test in report.tests}

    assert report.runtime_warnings == []
    assert {title: test.verdict for title, test in tests.items()} == {
        "Products add up": "strong",
        "An unknown code is refused": "strong",
        "A tea is listed": "partial",
        "The code takes 10% off tea": "partial",
        "An order is placed": "blind",
    }
    [discount_on_teaware] = [m for m in report.mutation_results["tea-shop"] if m.original == "product.is_tea"]
    assert (discount_on_teaware.place.file, discount_on_teaware.status) == ("shop/server.py", "survived")
    summary = (output / "summary.md").read_text(encoding="utf-8")
    assert "`#total` showed `£37.80`, not `£40.80`" in summary
    assert "No test reaches the route `GET /api/delivery`" in summary
    assert not list((output / "project").rglob("*.pyc"))
    [page] = read_on_a_phone(output / "report.html")
    assert "shop/server.py" in page
    assert "An order is placed" in page
