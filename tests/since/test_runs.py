"""Real runs with `--since`: of a server, given its base commit's run, and of static files, through the Action."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from e2eval import evaluate, load_evaluation
from e2eval.run.reading import read_run
from tests.forking import run_forked
from tests.own_suites.conftest import HOOKS
from tests.since.repositories import commit, edit, git
from tests.support import case, write_project

GATE = Path(__file__).parents[2] / "scripts/gate.sh"
SERVER = """\
from flask import Flask, render_template

app = Flask(__name__)


@app.get("/total")
def total():
    price = 6
    return str(price)


@app.get("/about")
def about():
    return render_template("about.html")


@app.get("/refund")
def refund():
    return "none"
"""
ABOUT = "{# The shop. #}\n{% if true -%}\n\n<p>Tea</p>\n<script>\n  document.title = 2;\n</script>\n{% endif %}"
FEATURE = """\
Feature: Shop
  Scenario: Total
    Then "total" shows "6"

  Scenario: Again
    Then "total" shows "6"

  Scenario: About
    Then "about" shows "Tea"
"""
STEPS = """\
from behave import then

@then('"{page}" shows "{text}"')
def shows(context, page, text):
    context.driver.get(f"http://127.0.0.1:8123/{page}")
    assert context.driver.find_element("tag name", "body").text == text
"""


def statuses(report):
    return {line.line: line.status for line in report.since.lines}


@pytest.mark.usefixtures("no_trial_start")
def test_a_server_is_checked_by_the_tests_that_reach_its_change(tmp_path):
    shop = tmp_path / "shop"
    output = tmp_path / "out"
    files = {"features/shop.feature": FEATURE, "features/steps/shop.py": STEPS, "features/environment.py": HOOKS}
    commit(shop, {"app.py": SERVER, "templates/about.html": ABOUT, **files})

    def run(**settings):
        usual = {"app_command": "python -m flask --app app run --port {port}", "workers": 1, "coverage_method": "cdp"}
        return evaluate(shop, output=output, offline=True, mutation_operators="arithmetic", **usual | settings)

    run(mutation=False)
    nothing = run(since="main", resume=True, fail_under=90)
    assert (nothing.complete, nothing.tests, nothing.gate_failures) == (True, [], [])
    assert "nothing to run" in (output / "summary.md").read_text()
    assert not (output / "report.html").exists()

    edit(shop / "app.py", "    price = 6\n", "    price = 4 + 2\n    spare = 4 + 3\n")
    edit(shop / "app.py", '"none"', "str(2 + 2)")
    report = run(since="main", resume=True)
    assert [test.test_id for test in report.tests] == ["total", "again"]
    assert statuses(report) == {8: "caught", 9: "survived", 20: "unreached"}
    caught, survivor, _ = report.mutation_results["shop"]
    assert (len(caught.kills), len(survivor.survived_record_keys)) == (1, 2)
    assert [test.mutation for test in report.tests] == [None, None]
    assert report.projects[0].coverage is None
    assert not [fix for fix in report.fixes if fix.rule.startswith("untested")]
    assert read_run(output).reported.run == report
    assert "**app.py:9** No test would notice if" in (output / "summary.md").read_text()
    refused = run_forked("e2eval", "compare", output, output)
    assert (refused.returncode, "without --since" in refused.stderr) == (2, True)

    git(shop, "checkout", ".")
    edit(shop / "app.py", '"none"', "str(2 + 2)")
    unreached = run(since="main")
    assert (unreached.since.tests_run, statuses(unreached)) == (1, {19: "unreached"})

    git(shop, "checkout", ".")
    edit(shop / "templates/about.html", "= 2", "= 1 + 1")
    in_template = run(since="main", tests="about")
    assert statuses(in_template) == {6: "survived"}


def test_the_action_fetches_the_base_and_annotates_a_pull_request(tmp_path):
    origin = tmp_path / "origin"
    click = "el('add').click()"
    script = "add.onclick = () => {\n  total.textContent = 12;\n};\n"
    page = "<button id=add>Add</button><p id=total>0</p><script src=app.js></script>"
    cases = [case(when=click, then="assert el('total').text == '12'")]
    write_project(origin / "shop", {"1": cases}, {"index.html": page, "app.js": script})
    commit(origin)
    git(origin, "switch", "--create", "change")
    edit(origin / "shop/source_projcet/app.js", "12;", "10 + 2;\n  document.title = 3 + 4;")
    commit(origin)
    git(tmp_path, "clone", "--depth=1", origin.as_uri(), "checkout")
    variables = {
        "E2EVAL": str(Path(sys.executable).with_name("e2eval")),
        "E2EVAL_PATH": "shop",
        "E2EVAL_BASELINE": "none.json",
        "E2EVAL_GATE": "none",
        "E2EVAL_SINCE": "base",
        "E2EVAL_OUTPUT": "report",
        "E2EVAL_ARGUMENTS": "--offline --quiet --workers 1 --mutation-operators arithmetic --coverage-method cdp",
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "job.md"),
        "RUNNER_TEMP": str(tmp_path),
    }

    checkout = tmp_path / "checkout"
    done = subprocess.run(["bash", GATE], cwd=checkout, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (warning,) = (line for line in done.stdout.splitlines() if line.startswith("::"))
    assert warning.startswith("::warning file=shop/source_projcet/app.js,line=3,")
    assert "Mutants caught: 1 of 2." in (tmp_path / "job.md").read_text()
    assert load_evaluation(checkout / "report").since is None
    assert statuses(load_evaluation(checkout / "report/since")) == {2: "caught", 3: "survived"}
