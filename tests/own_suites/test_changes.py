"""What runs again when something changes, between starts or during one."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import write_files

pytestmark = pytest.mark.usefixtures("no_trial_start")

FEATURE = 'Feature: F\n  Scenario: {name}\n    Given the page "{name}.html"\n    Then "total" shows "4"\n'
PAGE_STEP = """
    @given('the page "{name}"')
    def named_page(context, name):
        context.driver.get("http://127.0.0.1:8123/" + name)
"""


def answers(output, kind, start):
    with closing(sqlite3.connect(output / "events.sqlite")) as log:
        events = [json.loads(event) for (event,) in log.execute("SELECT event FROM events")]
    return [event for event in events if (event["kind"], event.get("start")) == (kind, start)]


def test_a_wider_selection_runs_only_the_new_mutants(scored, tmp_path):
    files = {"features/steps/more.py": PAGE_STEP}
    for name, sum_ in (("one", "1 + 3"), ("two", "2 + 2")):
        files[f"features/{name}.feature"] = FEATURE.format(name=name)
        files[f"site/{name}.html"] = f"<p id=total></p><script>total.textContent = {sum_}</script>"
    settings = {"mutation": True, "mutation_operators": ["numeric_literal"]}
    scored(files, tests=["one"], **settings)
    _, tests = scored(files, resume=True, **settings)

    assert [test.mutation.killed for test in tests.values()] == [2, 2]
    assert [len(answers(tmp_path / "out", "mutant_ran", start)) for start in (1, 2)] == [2, 2]


def test_a_change_outside_the_project_runs_the_tests_again(scored, tmp_path):
    outside = write_files(tmp_path / "elsewhere", {"one.html": "<p id=total>4</p>"})
    files = {"features/steps/more.py": PAGE_STEP, "features/one.feature": FEATURE.format(name="one")}
    settings = {
        "app_command": f"python -m http.server {{port}} --directory {outside}",
        "resume": True,
        "confine": "off",
    }
    assert scored(files, **settings)[1]["one"].runtime.status == "pass"

    write_files(outside, {"one.html": "<p id=total>5</p>"})
    assert scored(files, experiments=False, **settings)[1]["one"].runtime.status == "fail"


def test_adding_what_may_be_read_runs_the_tests_again(scored, tmp_path):
    outside = write_files(tmp_path / "elsewhere", {"data": "x"})
    files = {"features/environment.py": "", "features/f.feature": "Feature: F\n  Scenario: A\n    Then all is well"}
    scored(files, app_command=None, mode="full")
    scored(files, app_command=None, mode="full", resume=True)
    scored(files, app_command=None, mode="full", resume=True, allow_read=[outside])

    assert [len(answers(tmp_path / "out", "baseline_ran", start)) for start in (1, 2, 3)] == [1, 0, 1]


def test_an_edit_during_a_run_does_not_reach_it(scored, tmp_path):
    steps = f"""
        from pathlib import Path

        @then("the price is as it was")
        def price(context):
            assert Path("price").read_text() == "4"
            Path("price").write_text("so the worker needs a new copy")
            Path({str(tmp_path / "shop/price")!r}).write_text("5")
    """
    files = {
        "price": "4",
        "features/environment.py": "",
        "features/steps/more.py": steps,
        "features/f.feature": "Feature: F\n  Scenario: A\n    Then the price is as it was",
    }
    report, tests = scored(files, app_command=None, mode="full", confine="off", stability_runs=2)

    assert (tmp_path / "shop/price").read_text() == "5"
    assert [attempt.status for attempt in tests["a"].stability.attempts] == ["pass", "pass"]
    assert report.inventories[0].source_folder == str(tmp_path / "shop")
    assert not (tmp_path / "out/.e2eval/snapshots").exists()
