"""Suites of Playwright Test in a real browser. Most tests ask one worker, which spares them a whole run."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import anyio
import pytest

from actors.jobs import Trial
from actors.log.store import Store
from actors.work.workers import Workers
from e2eval import evaluate
from e2eval.errors import InputError
from e2eval.project.inventory import read_inventory
from e2eval.project.machine import browser_conditions, find_machine
from e2eval.settings import Settings
from sandbox.machine.chrome import find_chrome
from sandbox.protocol import Probes, Watch
from scoring.model.runs import Engine
from scoring.runners import analyser_of
from tests.forking import run_forked
from tests.support import write_files

CHECKOUT = Path(__file__).parents[2]
HOPELESS = ("shows-secrets", "waits-for-nothing", "waits-for-a-covered-button", "waits-for-no-event")
A_CONTROL = Watch(probes=Probes(active=None, usual_loop_turns=0), replacements=[])
# It keeps its logins and its notes in memory.
SERVER = """
    const { randomUUID } = require("node:crypto");
    const token = randomUUID();
    let notes = 0;
    require("node:http").createServer((request, response) => {
      if (request.url === "/login") response.setHeader("set-cookie", `sid=${token}`);
      if (request.url === "/note") notes += 1;
      const isKnown = request.headers.cookie === `sid=${token}`;
      response.setHeader("content-type", "text/html");
      response.end(`<h1>${isKnown ? process.env.GREETING : "Who?"}</h1><p>${notes} notes</p><i>${token}</i>
        <b>${process.env.SHOP_PASSWORD}</b><button onclick="fetch('/note', {method: 'POST'})">Note</button>`);
    }).listen(4320);
"""
PROJECT = {
    "package.json": '{"scripts": {"serve": "node server.js"}}',
    ".env": "SHOP_PASSWORD=tea4two",
    "server.js": SERVER,
    "playwright.config.js": """
        process.loadEnvFile(".env");
        module.exports = {
          globalSetup: "./global.js",
          projects: [
            { name: "setup", testMatch: "login.js" },
            { name: "firefox", use: { browserName: "firefox" } },
            { name: "chromium", dependencies: ["setup"], use: { storageState: "state.json", video: "on" } },
          ],
          webServer: { command: "npm run serve", port: 4320, env: { GREETING: "Hello" } },
        };
    """,
    "global.js": 'module.exports = () => { process.env.FROM_GLOBAL = "yes"; };',
    "login.js": """
        require("@playwright/test").test("log in", async ({ request }) => {
          await request.post("/login");
          await request.storageState({ path: "state.json" });
          process.env.FROM_SETUP = "yes";
        });
    """,
    "shop.spec.js": """
        const { test, expect } = require("@playwright/test");
        test.beforeEach(({ page }) => page.goto("/"));
        let runs = 0;

        test("notes", async ({ page }) => {
          expect([process.env.FROM_GLOBAL, process.env.FROM_SETUP]).toEqual(["yes", "yes"]);
          await Promise.all([page.waitForResponse("/note"), page.getByRole("button").click()]);
          await page.reload();
          await expect(page.locator("h1, p")).toHaveText(["Hello", "1 notes"]);
        });
        test("counts its runs", async ({ page }) => {
          await expect(page.locator("h1")).toHaveText("Hello");
          expect(++runs).toBe(1);
        });
        test("shows secrets", async ({ page }) => {
          await expect(page.locator("body")).toHaveText("nothing", { timeout: 600_000 });
        });
        test("waits for nothing", async ({ page }) => {
          test.setTimeout(600_000);
          await page.getByText("Missing").click().catch(() => {});
        });
        test("waits for a covered button", async ({ page }) => {
          test.setTimeout(600_000);
          await page.addStyleTag({ content: "h1 { position: fixed; inset: 0; margin: 0 }" });
          await page.getByRole("button").click();
        });
        test("waits for no event", async ({ page }) => {
          await page.waitForEvent("download", { timeout: 25_000 });
        });
        test.describe("in turn", { tag: "@slow" }, () => {
          test.describe.configure({ mode: "serial", retries: 1 });
          let isPrepared;
          test("first", ({ page }, { retry }) => { isPrepared = retry > 0; });
          test("second", ({ page }) => { expect(isPrepared).toBe(true); });
        });
    """,
}
OUTCOMES = {
    "playwright.config.mjs": """
        export default {
          use: { baseURL: "http://127.0.0.1:4321" },
          webServer: [4321, 4322].map((port) => ({ command: `${process.env.PYTHON} -m http.server ${port}`, port })),
        };
    """,
    "index.html": "<title>Till</title><p>Tea</p>",
    "broken.spec.mjs": "import { test } from '@playwright/test';\nthrow Error('no');\ntest('x', ({ page }) => {});",
    "till.spec.mjs": """
        import { test, expect } from "@playwright/test";
        for (const port of [4321, 4322, 4323]) {
          test(`port ${port} answers`, async ({ page }) => {
            await page.goto(`http://127.0.0.1:${port}/`);
            await expect(page).toHaveTitle("Till");
          });
        }
        test("the picture answers", async ({ page }) => {
          await page.goto("/");
          await expect(page).toHaveScreenshot();
        });
        test.fixme("turned off", async ({ page }) => {});
    """,
}


def installed(folder, files):
    write_files(folder, files)
    (folder / "node_modules").symlink_to(CHECKOUT / "node_modules")
    return folder


def in_one_worker(folder, work, **flags):
    """`work` gets the workers, and a function from a test's id to its trial."""
    settings = Settings(input=folder, output=folder.parent / "out", offline=True, **flags)
    inventory = read_inventory(settings)
    machine = find_machine(settings, inventory, [])

    def trial(test_id):
        [test] = [test for test in inventory.tests if test.test_id == test_id]
        place = analyser_of(test).order([test]).place_of(test)
        return Trial(test, inventory.served_application, Engine.FAST, place=place)

    async def run():
        conditions = browser_conditions(settings, machine)
        async with Workers(machine, conditions, Store(settings.output), size=1, retries=0) as workers:
            return await work(workers, trial)

    return anyio.run(run)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Maps each test to its runs, with their reports."""
    repeated = ["notes"] * 3 + ["counts-its-runs"] * 2

    async def work(workers, trial):
        found = {}
        for name in HOPELESS:
            found[name] = [await workers.run(trial(name))]  # as a control, each would be tried in other ways too
        for name in [*repeated, "in-turn-second"]:
            found.setdefault(name, []).append(await workers.run(trial(name), A_CONTROL))
        return found

    return in_one_worker(installed(tmp_path_factory.mktemp("shop") / "shop", PROJECT), work, runner_timeout=2000)


def test_a_test_that_writes_gets_new_data_and_its_login_each_time(runs):
    assert [(run.outcome, run.failure) for run, _ in runs["notes"]] == [("pass", None)] * 3
    steps = [observation["step"]["type"] for observation in runs["notes"][-1][1]["observations"]]
    assert steps == ["given", "then", "when", "when", "then"]


def test_a_test_that_cannot_be_repeated_in_one_process_gets_a_new_one(runs):
    assert [run.outcome for run, _ in runs["counts-its-runs"]] == ["pass", "pass"]


def test_no_login_or_dotenv_value_is_reported(runs):
    [(run, report)] = runs["shows-secrets"]
    assert re.search(r"notesREDACTED\s+REDACTEDNote", run.failure.message)
    assert "tea4two" not in json.dumps(report)


def test_waits_that_cannot_succeed_end_as_they_would_have(runs):
    """Uncut, the first three would take ten minutes. A test cannot catch its own timeout."""
    failures = [runs[name][0][0].failure for name in HOPELESS]
    assert [failure.exception for failure in failures] == ["AssertionError", *["TimeoutError"] * 3]
    assert "Test timeout of 600000ms" in failures[1].message


def test_a_serial_group_runs_as_one_with_its_retries(runs):
    [(run, _)] = runs["in-turn-second"]
    assert run.passed
    assert [failure.assertion for failure in run.retried] == [True]


def test_the_example_tells_a_blind_test_from_a_strong_one_and_patches_it(tmp_path):
    folder = tmp_path / "tasks"
    shutil.copytree(CHECKOUT / "examples/playwright-tasks", folder, ignore=shutil.ignore_patterns("node_modules"))
    installed(folder, {})
    before = sorted(folder.iterdir())
    chosen = {
        "mutation_operators": ["arithmetic"],
        "grep": "listed|be added",
        "workers": 1,
        "coverage_method": "cdp",
    }
    report = evaluate(folder, output=tmp_path / "out", offline=True, **chosen)
    assert report.complete
    strong, blind = "tasks::tasks::a-new-task-is-listed-and-counted", "tasks::tasks::a-task-can-be-added"
    assert {
        mutant.file: (mutant.killed_by_record_keys, mutant.survived_record_keys)
        for mutant in report.mutation_results["tasks"]
    } == {"public/tasks.js": ((strong,), (blind,)), "server.js": ((strong,), (blind,))}
    assert sorted(folder.iterdir()) == before

    done = run_forked("e2eval", "strengthen", tmp_path / "out", "--output", tmp_path / "patched", "--apply")
    assert "1 of 2 tests got a proved patch. Their own survivors: 2 -> 0." in done.stdout, done.stderr
    added = '  await expect(page.getByRole("status")).toHaveText("2 hours planned, 38 free");\n});\n'
    assert (folder / "e2e/tasks.spec.ts").read_text().endswith(added)


def test_each_turn_of_a_loop_is_a_test_and_each_failure_has_its_cause(tmp_path):
    folder = installed(tmp_path / "till", OUTCOMES)
    off = {"mutation": False, "coverage": False, "experiments": False, "workers": 1}
    flags = {"grep": "432[12]|picture|off|x$", "env": [f"PYTHON={sys.executable}"]}
    report = evaluate(folder, output=tmp_path / "out", offline=True, **off, **flags)
    tests = {test.test_id: test for test in report.tests}
    assert {name: test.runtime.status for name, test in tests.items()} == {
        "x": "fail",
        "port-4321-answers": "pass",
        "port-4322-answers": "pass",
        "the-picture-answers": "fail",
        "turned-off": "skipped",
    }
    assert tests["turned-off"].runtime.status_alone is None
    assert (tests["x"].runtime.failure.cause, tests["x"].runtime.failure.code.line) == ("loading", 2)
    assert tests["the-picture-answers"].runtime_trace.failure_attribution.origin == "environment_issue"
    assert not list(folder.glob("*-snapshots"))


def test_where_no_worker_can_stay_warm_each_run_gets_a_new_one(tmp_path):
    """The project makes its Playwright skip a test in a process in which one has failed, as some versions do."""
    skips_after_a_failure = """
        const { test } = require("@playwright/test");
        if (process.env.TEST_WORKER_INDEX) {
          const send = process.send;
          let hasFailed = false;
          process.send = (message) => {
            const ending = message.params?.method === "testEnd" && message.params.params;
            if (ending && hasFailed) ending.status = "skipped";
            hasFailed ||= ending?.status === "failed";
            return send(message);
          };
        }
        module.exports = { webServer: { command: "node server.js", port: 4320 } };
    """
    spec = """
        const { test, expect } = require("@playwright/test");
        test("greets", async ({ page }) => {
          await page.goto("/");
          await expect(page.locator("h1")).toHaveText("Who?");
        });
    """
    files = {"server.js": SERVER, "playwright.config.js": skips_after_a_failure, "a.spec.js": spec}

    async def work(workers, trial):
        return await workers.try_application(), await workers.run(trial("greets"), A_CONTROL)

    check, (run, report) = in_one_worker(installed(tmp_path / "shop", files), work)
    assert "each run of a test starts a new one" in check["notice"]
    assert run.passed
    assert [observation["step"]["type"] for observation in report["observations"]] == ["given", "given", "then"]


def test_a_scenario_of_playwright_bdd_runs_with_the_steps_of_its_gherkin(tmp_path):
    files = {
        "server.js": SERVER,
        "playwright.config.js": """
            const { defineBddConfig } = require("playwright-bdd");
            const testDir = defineBddConfig({ features: "*.feature", steps: "steps.js" });
            module.exports = { testDir, webServer: { command: "node server.js", port: 4320 } };
        """,
        "shop.feature": 'Feature: Shop\n  Scenario: Greeting\n    Given the page\n    Then it says "Bye"',
        "steps.js": """
            const { expect } = require("@playwright/test");
            const { Given, Then } = require("playwright-bdd").createBdd();
            Given("the page", ({ page }) => page.goto("/"));
            Then("it says {string}", ({ page }, text) => expect(page.locator("h1")).toHaveText(text));
        """,
    }

    async def work(workers, trial):
        return await workers.run(trial("greeting"))

    run, report = in_one_worker(installed(tmp_path / "shop", files), work)
    assert [(step["type"], step["line"]) for step in report["trace"]["steps"]] == [("given", 3), ("then", 4)]
    assert (run.failure.step.text, run.failure.assertion) == ('it says "Bye"', True)


SPEC = {"a.spec.js": "test('a', async ({ page }) => {});"}
CONFIGURATION = {"playwright.config.js": "module.exports = { webServer: { command: 'true' } };"}
OLD = {"node_modules/@playwright/test/cli.js": "", "node_modules/@playwright/test/package.json": '{"version": "1.9.0"}'}


@pytest.mark.parametrize(
    ("files", "said"),
    [({"pnpm-lock.yaml": ""}, "not in node_modules. Run `pnpm install`"), (OLD, "1.9.0. Update it to 1.32")],
)
def test_a_playwright_that_is_missing_or_old_gets_one_line(tmp_path, files, said):
    with pytest.raises(InputError, match=said):
        evaluate(write_files(tmp_path / "shop", SPEC | CONFIGURATION | files), output=tmp_path / "out")


def test_a_missing_node_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(InputError, match=r"`node` is not on the PATH\. Install Node\.js"):
        evaluate(write_files(tmp_path / "shop", SPEC | CONFIGURATION), output=tmp_path / "out")


def test_a_configuration_that_throws_gets_one_line(tmp_path):
    files = SPEC | {"playwright.config.js": "throw new Error('Set TOKEN');" + CONFIGURATION["playwright.config.js"]}
    with pytest.raises(InputError, match=r"^playwright.config.js does not load: Error: Set TOKEN\. .* --env NAME\.$"):
        evaluate(installed(tmp_path / "shop", files), output=tmp_path / "out", offline=True)


def test_with_no_chrome_installed_the_newest_that_playwright_has_downloaded_is_taken(tmp_path, monkeypatch):
    shells = [f"chromium_headless_shell-{number}/chrome-linux/headless_shell" for number in (999, 1200)]
    write_files(tmp_path, dict.fromkeys(shells, ""))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setenv("PATH", os.devnull)
    found = find_chrome(chrome=None, chromedriver=None, offline=True, needs_a_driver=False)
    assert (found.binary, found.driver) == (str(tmp_path / shells[1]), "")
