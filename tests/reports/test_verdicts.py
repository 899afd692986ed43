"""Verdicts on real runs: under a cap, with `--quick`, and with an earlier run's baseline."""

import json

import pytest

from e2eval import evaluate
from tests.forking import run_forked
from tests.support import case, write_project

PAGE = "<button id=add>Add</button><p id=total>0</p><script src=app.js></script>"
UNREACHED = "".join(f"function spare{number}() {{ return {number} }}\n" for number in range(60))
SCRIPT = f"add.onclick = () => {{ total.textContent = '$' + [1, 2, 3, 4, 5, 6].join('') }};\n{UNREACHED}"
EXACT = "assert el('total').text == '$123456'"
LOOSE = "assert el('total').text[:4] == '$123'"
SETTINGS = {"offline": True, "coverage": False, "workers": 2, "runner_timeout": 200, "experiments": False}
SETTINGS |= {"mutation_operators": "numeric_literal", "max_mutants": 6}


def run(folder, *checks, script=SCRIPT, **settings):
    cases = [case(when="el('add').click()", then=check, title=f"Test {n}") for n, check in enumerate(checks)]
    project = write_project(folder / "shop", {"1": cases}, {"index.html": PAGE, "app.js": script})
    return evaluate(project, output=folder / "out", **SETTINGS | settings)


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    return folder, run(folder, EXACT, LOOSE)


def test_a_cap_is_spent_on_what_the_tests_reach(earlier):
    _, report = earlier
    assert [mutant.line for mutant in report.mutation_results["shop"]] == [1] * 6
    assert [(test.verdict, test.mutation.tally) for test in report.tests] == [
        ("strong", (6, 0, 0)),
        ("partial", (3, 3, 3)),
    ]


def test_quick_stops_a_settled_test_and_lists_what_it_left(tmp_path, capsys):
    report = run(tmp_path, LOOSE, EXACT, quick=True, quiet=False, log_format="json")
    test, strong = report.tests
    said = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    told = {line["record_key"]: line["verdict"] for line in said if line["event"] == "verdict"}
    assert told == {test.record_key: "partial", strong.record_key: "strong"}
    left = [mutant for mutant in report.mutation_results["shop"] if mutant.not_run_record_keys]
    assert (report.complete, test.verdict, len(test.mutation.not_run)) == (True, "partial", 2)
    assert (strong.verdict, strong.mutation.not_run) == ("strong", ())
    assert sorted(mutant.mutant_id for mutant in left) == list(test.mutation.not_run)


def test_a_baseline_brings_its_caught_mutants_and_shows_what_a_removed_test_loses(earlier, tmp_path):
    folder, before = earlier
    after = run(tmp_path, "pass", baseline=folder / "out/baseline.json", fair_sample=True)
    assert {m.mutant_id for m in after.mutation_results["shop"]} == {
        m.mutant_id for m in before.mutation_results["shop"]
    }
    assert "LOST KILLS" in run_forked("e2eval", "compare", folder / "out", tmp_path / "out").stdout


def test_an_unchanged_test_that_fails_on_a_changed_application_has_a_cause_and_its_values(earlier, tmp_path):
    baseline = earlier[0] / "out/baseline.json"
    report = run(
        tmp_path,
        EXACT,
        LOOSE.replace("[:4]", "[0:4]"),
        script=SCRIPT.replace("[1,", "[9,"),
        baseline=baseline,
        mutation=False,
    )
    assert [test.origin for test in report.tests] == ["application_defect", "indeterminate"]
    assert report.tests[0].runtime.failure.message == "assert '$923456' == '$123456'"
