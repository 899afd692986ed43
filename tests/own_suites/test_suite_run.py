"""The suite's own run says which tests exist and how they end."""

import pytest

from e2eval import load_evaluation
from tests.forking import run_forked

pytestmark = pytest.mark.usefixtures("no_trial_start")

# These suites open no browser. Their shared data is a file in the copy of the project, as a server's would be.
STEPS = """
    import time
    from pathlib import Path
    from behave import step

    def stock():
        return Path("stock").read_text().split() if Path("stock").exists() else []

    @step('I store "{item}"')
    def store(context, item):
        Path("stock").write_text(" ".join([*stock(), item]))

    @step('"{item}" is in stock')
    def has(context, item):
        assert item in stock()

    @step('"{item}" is not in stock')
    def lacks(context, item):
        assert item not in stock(), "it is there"

    @step("{number:d} is small")
    def small(context, number):
        assert number < 10

    @step("it hangs if there is stock")
    def hangs(context):
        time.sleep(600 if stock() else 0)
"""


def feature(**scenarios):
    return "Feature: F\n" + "".join(f"  Scenario: {name}\n    Then {step}\n" for name, step in scenarios.items())


@pytest.fixture
def suite(scored):
    def run(files, hooks="", **settings):
        usual = {"features/environment.py": hooks, "features/steps/usual.py": STEPS}
        return scored(usual | files, app_command=None, mode="full", experiments=False, **settings)

    return run


def test_a_test_that_ends_otherwise_alone_has_both_outcomes_and_its_dependence(suite):
    report, tests = suite(
        {
            "features/a.feature": feature(tea='I store "tea"', milk='I store "milk"', idle="1 is small"),
            "features/b.feature": feature(
                needs='"tea" is in stock', spoiled='"milk" is not in stock', broken="11 is small", free="2 is small"
            ),
        }
    )

    endings = {name: (t.runtime.status, t.runtime.status_alone, t.runtime.depends_on) for name, t in tests.items()}
    assert endings["needs"] == ("pass", "fail", ("shop::a::tea",))
    assert endings["spoiled"] == ("fail", "pass", ("shop::a::milk",))
    assert endings["broken"] == ("fail", None, ())
    assert endings["free"] == ("pass", None, ())
    said = {key: fix for fix in report.fixes if fix.rule == "depends_on_order" for key in fix.keys}
    assert said.keys() == {"shop::b::needs", "shop::b::spoiled"}
    assert "passes alone, and fails after shop::a::milk" in tests["spoiled"].model_dump_json()


def test_a_long_suite_is_searched_whole_only_for_what_a_test_needs(suite, monkeypatch):
    monkeypatch.setattr("actors.planning.first_runs.SECONDS_TO_SEARCH", 0)
    _, tests = suite(
        {
            "features/a.feature": feature(tea='I store "tea"', idle="1 is small"),
            "features/b.feature": feature(needs='"tea" is in stock', spoiled='"tea" is not in stock'),
        }
    )
    assert tests["needs"].runtime.depends_on == ("shop::a::tea",)
    assert (tests["spoiled"].runtime.depends_on, tests["spoiled"].stability.flaky) == ((), True)


def test_an_earlier_files_failures_are_not_the_tests_own(suite):
    _, tests = suite(
        {
            "behave.ini": "[behave]\nstop = true\n",
            "features/a.feature": feature(tea='I store "tea"') + "    Then 11 is small\n",
            "features/b.feature": feature(needs='"tea" is in stock'),
        },
        hooks="def after_feature(context, feature):\n    assert feature.filename.endswith('b.feature')\n",
    )
    assert (tests["needs"].runtime.status, tests["needs"].runtime.depends_on) == ("pass", ("shop::a::tea",))


def test_where_the_suites_own_run_hangs_the_rest_are_known_only_alone(suite):
    scenarios = feature(tea='I store "tea"', hangs="it hangs if there is stock", later="1 is small")
    report, tests = suite({"features/a.feature": scenarios}, runner_timeout=6)
    assert tests["later"].runtime.status == "pass"
    assert any("shop::a::later" in warning and "own run stopped" in warning for warning in report.runtime_warnings)


OUTLINE = """
    Feature: F
      Scenario Outline: Size
        Then <n> is small
        Examples:
          | n |
          {rows}
      Scenario: Next
        Then 3 is small
"""
FILLING = """
    def before_feature(context, feature):
        table = feature.scenarios[0].examples[0].table
        table.rows.clear()
        for number in ("4", "99", "5"):
            table.add_row([number])
"""


@pytest.mark.parametrize("rows", ["| . |", "# none"])
def test_the_rows_that_a_hook_makes_are_the_tests(suite, tmp_path, rows):
    files = {"features/f.feature": OUTLINE.format(rows=rows)}
    report, tests = suite(files, FILLING, judge="rules")

    outcomes = {name: test.runtime.status for name, test in tests.items()}
    assert outcomes == {"size.4": "pass", "size.99": "fail", "size.5": "pass", "next": "pass"}
    assert tests["size.99"].static_facts.gherkin_steps == ("Then 99 is small",)
    assert report.complete
    assert not tests["size.4"].static_facts.missing_step_definitions

    assert run_forked("e2eval", "report", tmp_path / "out").returncode == 0
    assert load_evaluation(tmp_path / "out").tests == report.tests
    assert suite(files, FILLING, judge="rules", resume=True)[0].tests == report.tests
    assert "fail" in run_forked("e2eval", "replay", tmp_path / "out", "size.99", "--headless").stdout.lower()


def test_an_outline_that_nothing_fills_is_no_test(suite, read):
    files = {"features/f.feature": OUTLINE.format(rows="# none")}
    assert suite(files)[1].keys() == {"next"}

    report, tests = read(files)
    assert tests.keys() == {"f::next"}
    assert any("shop::f::size" in warning and "no rows" in warning for warning in report.runtime_warnings)


def test_a_hook_that_always_fails_makes_no_test_flaky(suite):
    files = {"features/a.feature": feature(one="1 is small", two="2 is small"), ".git": "gitdir: elsewhere"}
    report, _ = suite(files, hooks="def after_feature(context, feature):\n    assert False\n")
    assert [(test.runtime.status, test.stability) for test in report.tests] == [("fail", None)] * 2


def test_without_the_suites_own_run_the_tests_are_still_run_alone(suite, monkeypatch):
    monkeypatch.delattr("actors.work.workers.Workers.run_suite")
    report, _ = suite({"features/a.feature": feature(one="1 is small", two="11 is small")})
    assert [test.runtime.status for test in report.tests] == ["pass", "fail"]
    assert not report.complete


def test_tags_choose_among_the_tables_that_a_hook_fills(suite):
    rows = "\n          ".join(["@wip", "Examples:", "| n |", "| 77 |", "Examples:", "| n |", "| 7 |"])
    _, tests = suite({"features/f.feature": OUTLINE.format(rows=rows)}, FILLING, tags=["not @wip"])
    outcomes = {name: test.runtime.status for name, test in tests.items()}
    assert outcomes == {"size.4": "pass", "size.99": "fail", "size.5": "pass", "size.7": "pass", "next": "pass"}


def test_a_scenario_that_is_skipped_alone_has_its_outcome_in_the_suite(suite):
    hooks = """
        import os

        def before_scenario(context, scenario):
            if scenario.name == "later" and not os.path.exists("stock"):
                scenario.skip()
    """
    runtime = suite({"features/a.feature": feature(tea='I store "tea"', later="1 is small")}, hooks)[1]["later"].runtime
    assert (runtime.status, runtime.status_alone, runtime.depends_on) == ("pass", "skipped", ("shop::a::tea",))
