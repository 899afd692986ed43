"""A Behave project whose scenarios share their steps."""

import shutil
import subprocess

import pytest

from e2eval import evaluate
from tests.forking import run_forked
from tests.own_suites.conftest import HOOKS, STATIC_SERVER
from tests.support import write_files

PAGE = """
    <button id="one" onclick="add(1)">1</button> <button id="two" onclick="add(2)">2</button> <p id="total"></p>
    <script>function add(count) { document.getElementById("total").textContent = count * 10; }</script>
"""
FEATURE = """\
Feature: Adding
  Adding puts the price in the total.

  Scenario: One
    Given the page
    When I click "one"
    Then the total is filled in

  Scenario: Two
    Given the page
    When I click "two"
    Then the total is filled in

  @manual
  Scenario: Never run
    Given the page
"""
STEPS = """\
import time

from behave import given, then, when
from selenium.webdriver.common.by import By


@given("the page")
def page(context):
    context.driver.get("http://127.0.0.1:8123/")
    time.sleep(0.01)


@when('I click "{name}"')
def click(context, name):
    context.driver.find_element(By.ID, name).click()
    time.sleep(0.02)


@then("the total is filled in")
def total_is_filled_in(context):
    assert context.driver.find_element(By.ID, "total").text
"""


@pytest.mark.usefixtures("no_trial_start")
def test_a_shared_step_stays_right_and_the_diff_is_what_apply_does(tmp_path):
    files = {"features/add.feature": FEATURE, "features/steps/steps.py": "\ufeff" + STEPS}
    files = {name: text.replace("\n", "\r\n").encode() for name, text in files.items()}
    shop = write_files(tmp_path / "shop", files | {"features/environment.py": HOOKS, "site/index.html": PAGE})
    untouched = shutil.copytree(shop, tmp_path / "untouched")
    settings = {"app_command": STATIC_SERVER, "mutation_operators": "arithmetic", "coverage": False, "workers": 1}
    evaluate(shop, output=tmp_path / "run", offline=True, tags="not @manual", runner_timeout=200, **settings)

    done = run_forked("e2eval", "strengthen", tmp_path / "run", "--output", out := tmp_path / "out", "--apply")

    assert done.returncode == 0, done.stderr
    assert "2 of 2 tests got a proved patch. Their own survivors: 2 -> 0." in done.stdout
    feature, steps = ((shop / name).read_bytes().decode() for name in files)
    assert feature.replace("\r\n", "\n") == FEATURE.replace(
        "in\n\n  Scenario: Two", 'in\n    And the total displays "10"\n\n  Scenario: Two'
    ).replace("in\n\n  @manual", 'in\n    And the total displays "20"\n\n  @manual')
    assert steps.count("@then('the total displays \"{expected}\"')\r\n") == 1
    assert steps.startswith("\ufeffimport time\r\n")
    assert ("sleep(0.01)" in steps, "sleep(0.02)" in steps) == (True, False)  # the first also serves what was not run
    subprocess.run(["git", "apply", out / "strengthen.diff"], cwd=untouched, check=True, capture_output=True)
    for name in files:
        assert (untouched / name).read_bytes() == (out / name).read_bytes() == (shop / name).read_bytes()
