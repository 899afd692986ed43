"""Behave suites that drive the browser through Playwright, or through something that cannot be watched."""

import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support import feature

SITE = {
    "site/index.html": '<p data-testid="sum" id="sum">0</p><button id="add">Add</button><script src="a.js"></script>',
    "site/a.js": "add.onclick = () => { sum.textContent = 2 * 3; };",
    "features/environment.py": "",
}
STEPS = """
    import asyncio, shutil, subprocess, tempfile, time, pathlib
    from behave import step
    from playwright.async_api import async_playwright
    from playwright.sync_api import expect, sync_playwright

    URL = "http://localhost:8123/"

    def started(context):
        playwright = sync_playwright().start()
        context.add_cleanup(playwright.stop)
        return playwright

    @step("a page")
    def a_page(context):
        context.page = started(context).chromium.launch(channel="chrome").new_page(base_url=URL)
        assert context.page.request.get("/a.js").ok
        context.page.goto("/")

    @step("a persistent page")
    def a_persistent_page(context):
        context.page = started(context).chromium.launch_persistent_context(tempfile.mkdtemp()).pages[0]
        context.page.goto(URL)

    @step("a page in a browser of my own")
    def a_foreign_page(context):
        profile = pathlib.Path(tempfile.mkdtemp())
        flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--host-resolver-rules=MAP * ~NOTFOUND"]
        subprocess.Popen([shutil.which("chromium"), *flags, f"--user-data-dir={profile}"])
        while not (profile / "DevToolsActivePort").exists() or not (profile / "DevToolsActivePort").read_text():
            time.sleep(0.1)
        port = (profile / "DevToolsActivePort").read_text().split()[0]
        context.page = started(context).chromium.connect_over_cdp(f"http://127.0.0.1:{port}").new_page()
        context.page.set_content('<p data-testid="sum">6</p><button>Add</button>')

    @step("I add")
    def add(context):
        context.page.get_by_role("button", name="Add").click()

    @step('"{name}" is "{text}"')
    def shows(context, name, text):
        expect(context.page.get_by_test_id(name)).to_have_text(text, timeout=2000)

    @step("I add and close the page")
    def close(context):
        add(context)
        context.page.context.close()

    @step("adding shows 6 asynchronously")
    def add_asynchronously(context):
        async def check():
            async with async_playwright() as playwright:
                page = await (await playwright.chromium.launch()).new_page()
                await page.goto(URL)
                await page.click("#add")
                assert await page.inner_text("#sum") == "6"
        asyncio.run(check())
"""


def suite(**scenarios):
    features = {f"features/{name}.feature": feature(steps, name) for name, steps in scenarios.items()}
    return SITE | features | {"features/steps/usual.py": STEPS}


@pytest.mark.usefixtures("no_trial_start")
def test_a_closed_page_still_shows_survivors_and_a_foreign_browser_gets_no_verdict(scored):
    files = suite(
        blind="Given a page\nWhen I add and close the page",
        foreign='Given a page in a browser of my own\nWhen I add\nThen "sum" is "6"',
    )
    report, tests = scored(
        files, mutation=True, mutation_operators=["arithmetic"], coverage=True, coverage_method="cdp"
    )
    blind, foreign = tests["blind"], tests["foreign"]

    assert (blind.runtime.failure, foreign.runtime.failure) == (None, None)
    assert (blind.mutation.survived, blind.coverage.statement_coverage) == (1, 100)
    assert (foreign.mutation, foreign.coverage) == (None, None)
    [warning] = [text for text in report.runtime_warnings if "cannot watch" in text]
    assert warning.startswith(foreign.record_key)


def test_each_way_to_launch_is_traced_on_a_python_without_selenium(scored, tmp_path):
    venv.create(tmp_path / "python", symlinks=True)
    packages = tmp_path / f"python/lib/python3.{sys.version_info.minor}/site-packages"
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if package.name.startswith(
            ("behave", "cucumber", "parse", "six", "color", "playwright", "pyee", "green", "typing")
        ):
            (packages / package.name).symlink_to(package)
    files = suite(
        invented='Given a persistent page\nWhen I add\nThen "total" is "6"',
        asynchronous="Then adding shows 6 asynchronously",
    )
    _, tests = scored(files, python=str(tmp_path / "python"), confine="off", experiments=False)

    assert [lookup.value for lookup in tests["asynchronous"].runtime_trace.lookups] == ["#add", "#sum"]
    trace = tests["invented"].runtime_trace
    assert [(lookup.value, lookup.found) for lookup in trace.lookups][-1] == ('[data-testid="total"]', False)
    assert [command.name for command in trace.commands] == ["goto", "click", "expect"]
    assert (tests["invented"].origin, trace.scene.screenshot.kind) == ("test_defect", "screenshot")
