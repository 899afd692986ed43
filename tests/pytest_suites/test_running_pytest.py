"""pytest suites in a real browser."""

import shutil
from pathlib import Path

import pytest

from e2eval import evaluate, load_evaluation
from tests.forking import run_forked
from tests.support import write_files

EXAMPLE = Path(__file__).parents[2] / "examples/pytest-notes"
PROJECT = {
    "site/index.html": "<title>Till</title><button id=add>Add</button><p id=sum>0</p><script src=a.js></script>",
    "site/a.js": "add.onclick = () => { sum.textContent = 2 + 3; fetch(`a.js?${sum.textContent}`); };",
    # It would stop at the first failure, in processes of its own.
    "pytest.ini": "[pytest]\naddopts = -x -n 2\nfilterwarnings = error::pytest.PytestAssertRewriteWarning",
    "conftest.py": """
        import functools, http.server, threading
        import pytest

        def pytest_addoption(parser):
            parser.addoption("--sum")

        def pytest_generate_tests(metafunc):
            if "total" in metafunc.fixturenames:
                metafunc.parametrize("total", [metafunc.config.getoption("--sum"), "6"])

        @pytest.fixture(scope="session")
        def url():
            handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="site")
            server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            return f"http://127.0.0.1:{server.server_port}/"
    """,
    "test_outcomes.py": """
        import pytest
        from selenium import webdriver
        from selenium.common.exceptions import WebDriverException

        @pytest.fixture
        def driver(url, request):
            try:
                driver = getattr(webdriver, getattr(request, "param", "Chrome"))()
            except WebDriverException:
                pytest.skip("no such browser")
            driver.get(url)
            return driver

        def test_generated(driver, total):
            driver.find_element("id", "add").click()
            shown = driver.find_element("id", "sum").text
            assert shown == total

        @pytest.mark.parametrize("driver", ["Firefox"], indirect=True)
        def test_other(driver):
            assert driver.title == "Till"

        @pytest.mark.xfail
        def test_known(driver):
            assert driver.title == "Shop"
    """,
    "test_broken.py": "import no_such_package\ndef test_import(page): ...",
    "test_own.py": """
        import asyncio
        from unittest import IsolatedAsyncioTestCase
        import pytest
        from playwright.async_api import async_playwright, expect

        class Till(IsolatedAsyncioTestCase):
            @pytest.fixture(autouse=True)
            def find(self, url):
                self.url = url

            async def test_async(self):
                async with async_playwright() as playwright:
                    page = await (await playwright.chromium.launch()).new_page()
                    await page.goto(self.url)
                    await page.click("#add")
                    await expect(page.locator("#sum")).to_have_text("5")
    """,
    "test_waiting.py": """
        def test_event(page, url):
            page.goto(url)
            with page.expect_request("**/a.js?5", timeout=120_000):
                page.click("#add")

        def test_label(page, url):
            page.goto(url)
            page.get_by_role("button", name="Sum").click(timeout=300)
    """,
    "till.feature": """
        Feature: Till
          Scenario: Adding
            Given the till
            When I add
            Then the sum is 5
    """,
    "test_till.py": """
        from pytest_bdd import given, parsers, scenarios, then, when

        scenarios("till.feature")

        @given("the till")
        def _(page, url):
            page.goto(url)

        @when("I add")
        def _(page):
            page.click("#add")

        @then(parsers.parse("the sum is {total}"))
        def _(page, total):
            page.wait_for_function("total => sum.textContent == total", arg=total)
    """,
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pytest")
    settings = {"mutation_operators": "arithmetic", "coverage": False, "experiments": False, "workers": 2}
    project = write_files(folder / "till", PROJECT)
    return evaluate(project, output=folder / "out", offline=True, pytest_args="--sum 5", **settings)


@pytest.fixture
def tests(report):
    return {test.test_id: test for test in report.tests}


def test_the_tests_and_their_outcomes_are_pytests(report, tests):
    assert report.complete
    assert {name: test.runtime.status for name, test in tests.items()} == {
        "import": "env_error",
        "generated.5": "pass",
        "generated.6": "fail",
        "other.firefox": "skipped",
        "known": "skipped",
        "till-async": "pass",
        "adding": "pass",
        "event": "pass",
        "label": "fail",
    }
    assert "xfail" in tests["known"].why_not_shown


def test_a_failure_has_its_statement_and_its_values(tests):
    failure = tests["generated.6"].runtime.failure
    assert (failure.step.type, failure.step.text, failure.code.line) == ("then", "assert shown == total", 18)
    assert "'5' == '6'" in failure.message


def test_a_locator_that_matches_nothing_is_in_the_trace(tests):
    [lookup] = tests["label"].runtime_trace.lookups
    assert (lookup.value, lookup.found) == ('role=button[name="Sum"i]', False)


def test_an_error_at_collection_names_its_file_and_its_cure(tests):
    assert tests["import"].runtime.failure.code.file == "test_broken.py"
    assert "no_such_package" in tests["import"].runtime_trace.failure_attribution.reasoning


def test_each_way_of_driving_kills_by_its_check(report, tests):
    [mutant] = report.mutation_results["till"]
    passing = {test.record_key for test in report.tests if test.runtime.status == "pass"}
    assert {key for key, failure in mutant.kills.items() if failure.by_check_of_a_result} == passing
    assert mutant.kills[tests["adding"].record_key].step.text == "the sum is 5"


def test_the_example_ranks_its_tests_by_mutants_of_its_server_and_its_page(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "notes")
    flags = ["--pytest-args", "-k 'Tea or appears'", "--mutation-operators", "arithmetic,dom_update,write_removal"]
    done = run_forked("e2eval", "run", ".", "--offline", "--workers", 1, "--no-coverage", *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    report = load_evaluation(folder / "reports/latest")
    strong, blind = report.tests

    assert (strong.mutation_score, blind.verdict) == (100, "blind")
    assert {mutant.file for mutant in report.mutation_results["notes"] if mutant.kills} == {"app.py", "static/notes.js"}
    assert "does not apply" in run_forked("e2eval", "explain", "reports/latest", blind.test_id, cwd=folder).stdout
