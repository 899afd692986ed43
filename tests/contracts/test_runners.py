"""What every runner must do. A new one needs only an entry in SAMPLES."""

from pathlib import Path

import pytest

import e2eval.runners
import sandbox.runners
import scoring.runners
from e2eval import evaluate
from tests.own_suites.conftest import HOOKS, STATIC_SERVER, STEPS
from tests.support import feature, write_files

TOY = Path(__file__).with_name("toy")
SITE = {
    "site/index.html": '<h1 id="title">Till</h1><p id="sum">0</p><p id="add">Add</p><script src="a.js"></script>',
    "site/a.js": "add.onclick = () => { sum.textContent = 2 * 3 + 4 - 1; };",
}
# After the click, each test expects this text in this element.
EXPECTED = {"strong": ("sum", "9"), "blind": ("title", "Till"), "failing": ("sum", "8")}


def behave(name, element, text):
    steps = f'Given the page\nWhen I click "add"\nThen "{element}" shows "{text}"'
    return {
        "features/environment.py": HOOKS,
        "features/steps/steps.py": STEPS,
        f"features/{name}.feature": feature(steps),
    }


def webtestpilot(name, element, text):
    task = f"""
        steps:
        - action: Click "Add"
          expectation: It shows "{text}"
          solution: page.click("#add")
          ground_truth: assert page.inner_text("#{element}") == "{text}"
    """
    return {f"test_cases/{name}.yaml": task}


def pytest_playwright(name, element, text):
    code = f"""
        from playwright.sync_api import expect

        def test_it(page):
            page.goto("http://127.0.0.1:8123/")
            page.click("#add")
            expect(page.locator("#{element}")).to_have_text("{text}")
    """
    return {f"tests/test_{name}.py": code}


def playwright_test(name, element, text):
    code = f"""
        import {{ expect, test }} from "@playwright/test";

        test("it adds", async ({{ page }}) => {{
          // The script then reaches the page without passing the browser's network.
          await page.route("**/a.js", async (route) => route.fulfill({{ response: await route.fetch() }}));
          await page.goto("http://127.0.0.1:8123/");
          await page.click("#add");
          await expect(page.locator("#{element}")).toHaveText("{text}", {{ timeout: 1500 }});
        }});
    """
    return {"playwright.config.js": "module.exports = {};", f"tests/{name}.spec.js": code}


def toy(name, element, text):
    return {f"{name}.toy": f"open /\nclick add\nexpect {element} {text}"}


SAMPLES = {
    "behave": behave,
    "playwright": playwright_test,
    "pytest": pytest_playwright,
    "webtestpilot": webtestpilot,
    "toy": toy,
}


@pytest.fixture(scope="module", autouse=True)
def with_the_toy_runner():
    """It is three more folders, and nothing else."""
    halves = {"reader": e2eval.runners, "analyser": scoring.runners, "executor": sandbox.runners}
    with pytest.MonkeyPatch.context() as patch:
        for name, package in halves.items():
            patch.setattr(package, "__path__", [*package.__path__, str(TOY / name)])
        yield


@pytest.fixture(scope="module", params=SAMPLES)
def sample(request, tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp(request.param), SITE)
    for name, expected in EXPECTED.items():
        write_files(folder, SAMPLES[request.param](name, *expected))
    if request.param == "playwright":
        (folder / "node_modules").symlink_to(Path(__file__).parents[2] / "node_modules")
    return folder


@pytest.fixture(scope="module")
def tests(sample, tmp_path_factory):
    settings = {"mutation_operators": ["arithmetic"], "coverage_method": "cdp", "experiments": False, "workers": 2}
    report = evaluate(
        sample, output=tmp_path_factory.mktemp("out"), app_command=STATIC_SERVER, offline=True, **settings
    )
    assert report.complete
    return {test.requirement_id: test for test in report.tests}


def test_every_runner_has_a_sample():
    assert e2eval.runners.readers().keys() == SAMPLES.keys()


def test_its_tests_are_found_and_analysed_without_running(sample, tmp_path):
    report = evaluate(sample, output=tmp_path, mode="basic")
    assert {test.requirement_id for test in report.tests} == EXPECTED.keys()
    assert [(test.static_facts.assertion_count, test.runtime) for test in report.tests] == [(1, None)] * 3


def test_a_failure_is_data_with_its_step(tests):
    failure = tests["failing"].runtime.failure
    assert (failure.cause, failure.step.type, failure.assertion) == ("step", "then", True)
    assert "8" in failure.step.text


def test_a_run_is_traced_and_measured(tests):
    trace = tests["strong"].runtime_trace
    assert [step.type for step in trace.steps][-2:] == ["when", "then"]
    assert [lookup.found for lookup in trace.lookups if "sum" in lookup.value] == [True]
    assert tests["strong"].coverage.statement_coverage == 100


def test_a_strong_test_outscores_a_blind_one(tests):
    assert (tests["strong"].mutation_score, tests["blind"].mutation_score) == (100, 0)
    assert tests["strong"].test_quality_score > tests["blind"].test_quality_score
