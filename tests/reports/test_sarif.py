"""`results.sarif` against what GitHub documents for code scanning, for a project deep inside a Git repository."""

import json
import subprocess
from urllib.parse import unquote

import pytest

from e2eval import evaluate
from e2eval.project.inventory import read_inventory
from e2eval.reports.formats.sarif import sarif
from e2eval.reports.reported import Reported
from e2eval.settings import Settings
from scoring.model.reviews import Evidence, Field
from tests.support import case, write_files, write_project

FEATURE = """\
Feature: Waiting
  The total is shown. Pressing "Export" stores a copy in localStorage.

  Scenario: Slow
    When I wait
    Then the total is shown
"""
STEPS = """\
import time
from behave import then, when

@when("I wait")
def wait(context):
    time.sleep(3)  # 🕒

@then("the total is shown")
def shown(context):
    pass
"""
PROJECT = "apps/my shop"


@pytest.fixture
def repository(tmp_path):
    files = {"features/wait.feature": FEATURE, "features/steps/steps.py": STEPS, ".gitignore": "dist/"}
    write_files(tmp_path / "repo" / PROJECT, files | {"src/app.js": "one()\ntwo()\n", "dist/app.js": "one();two()"})
    subprocess.run(["git", "init", "-q", tmp_path / "repo"], check=True)
    return tmp_path / "repo"


def sarif_of(path, output, **settings):
    report = evaluate(path, output=output, mode="basic", offline=True, **settings)
    return report, json.loads((output / "results.sarif").read_text(encoding="utf-8"))


def place_of(result):
    physical = result["locations"][0]["physicalLocation"]
    return unquote(physical["artifactLocation"]["uri"]), physical["region"]


def test_every_required_property_is_there_and_every_place_is_in_the_repository(repository, tmp_path):
    _, log = sarif_of(repository / PROJECT, tmp_path / "out")
    [run] = log["runs"]
    places = {result["ruleId"]: place_of(result) for result in run["results"]}
    hashes = {result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}

    assert (log["$schema"].endswith("sarif-2.1.0.json"), len(hashes)) == (True, len(run["results"]))
    for rule in run["tool"]["driver"]["rules"]:
        assert all(0 < len(rule[name]["text"]) <= 1024 for name in ("shortDescription", "fullDescription", "help"))
    assert all((repository / path).is_file() for path, _ in places.values())
    whole_line = {"startLine": 6, "startColumn": 1, "endLine": 6, "endColumn": 24}
    assert places["fixed_sleep"] == (f"{PROJECT}/features/steps/steps.py", whole_line)


def test_a_waived_finding_is_no_result(repository, tmp_path):
    waiver = {"finding": "fixed_sleep", "reason": "There is no signal."}
    report, log = sarif_of(repository / PROJECT, tmp_path / "out", waive=[waiver])
    rules = {result["ruleId"] for result in log["runs"][0]["results"]}
    assert {fix.rule for fix in report.fixes} - rules == {"fixed_sleep"}


def test_records_stand_in_the_file_that_holds_them(repository, tmp_path):
    write_project(repository / "data/tea", {"1": [case(then="time.sleep(1)")]})
    _, log = sarif_of(repository / "data", tmp_path / "out")
    assert {place_of(result)[0] for result in log["runs"][0]["results"]} == {"data/tea/requirment_with_tests.json"}


def test_a_place_that_the_repository_lacks_gives_way_to_the_scenario(repository, tmp_path):
    (repository / PROJECT / "link.js").symlink_to("src/app.js")
    report, _ = sarif_of(repository / PROJECT, tmp_path / "out")
    inventory = read_inventory(Settings(input=repository / PROJECT, mode="full"))
    files = ("src/app.js", "link.js", "served/cart.html", "dist/app.js")
    places = [Evidence(field=Field.APPLICATION, file_path=file, line_start=2, line_end=9) for file in files]
    fix = report.fixes[0]
    occurrences = [fix.example.model_copy(update={"place": place}) for place in places]
    report = report.model_copy(update={"fixes": [fix.model_copy(update={"occurrences": occurrences})]})
    tests = {test.record_key: test for test in inventory.tests}
    results = sarif(Reported(tmp_path / "out", report, inventory, {}, tests, {}))["runs"][0]["results"]

    own, scenario = (f"{PROJECT}/src/app.js", 2), (f"{PROJECT}/features/wait.feature", 4)
    assert [(path, region["endLine"]) for path, region in map(place_of, results)] == [own, own, scenario, scenario]
    assert "It is at served/cart.html:2." in results[2]["message"]["text"]
