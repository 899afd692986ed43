"""A suite's own way of running: its order, its retries, its server and its browser."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COUNTER = {
    "site/index.html": """
        <button id="add" onclick="count.textContent = +count.textContent + 1"></button><p id="count">0</p>
    """
}


def test_order_rows_retries_and_variables(scored, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "a secret of the user's")
    monkeypatch.setenv("OTHER_SECRET", "not named")
    report, tests = scored(
        COUNTER
        | {
            "features/a.feature": """
                Feature: Order
                  Scenario: First
                    Given the page
                    When I click "add"
                  Scenario: Second
                    Then "count" shows "1"
            """,
            "behave.ini": "[behave]\npaths = features\n  other",
            "other/b.feature": """
                Feature: Rows
                  @retry
                  Scenario: Unsteady
                    Then it passes the second time
                  Scenario Outline: Row
                    Then row <n> runs once
                    Examples:
                      | n |
                      | 1 |
                      | 2 |
            """,
            "features/environment.py": """
                from behave.contrib.scenario_autoretry import patch_scenario_with_autoretry
                from selenium import webdriver

                def before_all(context):
                    context.driver, context.ran = webdriver.Chrome(), []

                def before_feature(context, feature):
                    for scenario in feature.scenarios:
                        if "retry" in scenario.tags:
                            patch_scenario_with_autoretry(scenario, max_attempts=2)
            """,
            "features/steps/more.py": """
                import os, urllib.request

                @then("it passes the second time")
                def second_time(context):
                    context.ran.append("try")
                    assert len(context.ran) == 2

                @then("row {n} runs once")
                def only_row(context, n):
                    context.ran.append(n)
                    assert context.ran.count(n) == 1
                    assert "SHOP_PASSWORD" in os.environ and "OTHER_SECRET" not in os.environ
                    assert urllib.request.urlopen(os.environ["HOME_PAGE"]).status == 200
            """,
        },
        env=["SHOP_PASSWORD", "HOME_PAGE={url}/index.html"],
    )

    assert {test.runtime.status for test in tests.values()} == {"pass"}
    assert {(fix.rule, *fix.keys) for fix in report.fixes if fix.rule in ("flaky", "depends_on_order")} == {
        ("depends_on_order", "shop::a::second"),
        ("flaky", "shop::other-b::unsteady"),
    }
    assert [attempt.status for attempt in tests["unsteady"].stability.attempts] == ["fail", "pass"]
    assert "a secret" not in report.model_dump_json()


@pytest.mark.usefixtures("no_trial_start")
def test_a_server_in_behaves_own_process_keeps_real_time(scored):
    _, tests = scored(
        {
            "features/f.feature": "Feature: F\n  Scenario: Slow\n    Then the work gets done\n",
            "features/steps/more.py": """
                import threading, time
                from _e2eval_sandbox.system.python_clock import real_monotonic
                from http.server import HTTPServer, SimpleHTTPRequestHandler

                @then("the work gets done")
                def done(context):
                    server = HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
                    threading.Thread(target=server.serve_forever, daemon=True).start()
                    context.driver.get(f"http://127.0.0.1:{server.server_port}/")
                    began = real_monotonic()
                    time.sleep(0.5)
                    assert real_monotonic() - began >= 0.5
                    assert abs(time.monotonic() - real_monotonic()) < 3600
            """,
        },
        app_command=None,
        mode="full",
        mutation=True,
        max_mutants=1,
    )
    assert (tests["slow"].runtime.status, tests["slow"].runtime.engine) == ("pass", "fast")
    assert tests["slow"].mutation, "its control with the page's clock ahead passed too"


@pytest.mark.parametrize("force_chrome", [False, True])
@pytest.mark.usefixtures("no_trial_start")
def test_another_browser_is_named_with_the_flag_that_gives_chrome(scored, force_chrome):
    calls = {"firefox": "Firefox()", "remote": "Remote('http://127.0.0.1:4444', options=webdriver.EdgeOptions())"}
    report, tests = scored(
        COUNTER
        | {
            "features/environment.py": "",
            "features/f.feature": "Feature: F\n"
            + "".join(f"  Scenario: {n}\n    Given {n}\n    Given the page\n" for n in calls),
            "features/steps/more.py": "from selenium import webdriver\n"
            + "".join(
                f"@given('{n}')\ndef _(context): context.driver = webdriver.{call}\n" for n, call in calls.items()
            ),
        },
        force_chrome=force_chrome,
    )
    assert {test.runtime.status for test in tests.values()} == {"pass" if force_chrome else "env_error"}
    assert sum("--force-chrome" in warning for warning in report.runtime_warnings) == (0 if force_chrome else 2)


class Till(BaseHTTPRequestHandler):
    """Once it has been sent anything but 1, it is broken until it is reset."""

    is_broken = False

    def do_GET(self):
        Till.is_broken = self.path != "/reset" and (
            Till.is_broken or self.path.startswith("/pay?") > self.path.endswith("=1")
        )
        page = f"""<button id=pay onclick="fetch('/pay?n=' + 1)"></button><p id=state>{Till.is_broken}</p>"""
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("resets", [False, True])
def test_a_shared_server_gets_one_test_at_a_time_and_spoiled_data_is_no_kill(scored, tmp_path, resets):
    Till.is_broken = False
    with ThreadingHTTPServer(("127.0.0.1", 0), Till) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        scenario = '  Scenario: {}\n    Given the till\n    Then "state" shows "False"\n    When I pay\n'
        report, _ = scored(
            {
                "features/f.feature": "Feature: F\n" + scenario.format("A") + scenario.format("B"),
                "features/steps/more.py": f"""
                    @given("the till")
                    def till(context):
                        context.driver.get({url!r})

                    @when("I pay")
                    def pay(context):
                        click = "eval(pay.getAttribute('onclick')).then(() => arguments[0]())"
                        context.driver.execute_async_script(click)
                """,
            },
            app_command=None,
            app_url=url,
            reset_command=f"python -c 'import urllib.request as r; r.urlopen({json.dumps(url + '/reset')})'"
            if resets
            else None,
            mutation=True,
            mutation_operators=["numeric_literal"],
            workers=2,
        )
        server.shutdown()

    (mutant,) = report.mutation_results["shop"]
    assert not mutant.kills
    assert len(mutant.survived_record_keys) == 2 if resets else len(mutant.survived_record_keys) < 2
    assert any("one at a time" in warning for warning in report.runtime_warnings)
