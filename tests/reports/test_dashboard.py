"""The dashboard, in Chromium."""

import json
import re
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from e2eval.reports.files import json_of
from scoring.strengthening.patches import Scores, Strengthening
from tests.forking import run_forked
from tests.reports.test_listed_runs import basic_run, replace_in_log
from tests.support import case, command, write_project

LONG_NAME = "a_run_with_a_name_that_goes_on_" * 3


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def texts(browser, selector):
    """Reads in one step, since the page replaces its parts."""
    script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText)"
    return browser.execute_script(script, selector)


def wait(browser, condition):
    WebDriverWait(browser, 120, 0.1).until(lambda _: condition())


@contextmanager
def serving(folder):
    with subprocess.Popen(command("e2eval", "serve", folder, "--port", 0), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0], server
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    basic_run(folder / "first")
    basic_run(folder / LONG_NAME, then="pass")
    return folder


@pytest.fixture(scope="module")
def address(runs):
    with serving(runs) as (address, _):
        yield address


def test_the_dashboard_shows_a_trend_and_compares(browser, address):
    browser.get(f"http://{address}/")
    names = texts(browser, ".plot li")
    assert len(browser.find_elements(By.CSS_SELECTOR, ".trend .series circle")) == len(names)
    assert re.fullmatch(r"first\s+\d{4}-\d\d-\d\d \d\d:\d\d", names[0])
    for side, name in {"base": "first", "head": LONG_NAME}.items():
        Select(find(browser, f"[name={side}]")).select_by_value(name)
    find(browser, "form button").click()
    assert find(browser, "li:has(.regressed) a").text == "shop::1::1"
    assert ". Overall" in find(browser, "main .notice").text


@pytest.mark.parametrize("path", ["/", f"/compare?base=first&head={LONG_NAME}"], ids=["list", "comparison"])
def test_long_names_fit_a_phone(browser, address, path):
    narrow = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", narrow)
    browser.get(f"http://{address}{path}")
    too_wide = browser.execute_script(
        "return [...document.querySelectorAll('html, #runs')].filter((box) => box.scrollWidth > box.clientWidth).length"
    )
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert too_wide == 0


def test_a_label_stays_with_its_code_and_run(browser, address, runs):
    group = "[data-focus=oracle_critic]"
    browser.get(f"http://{address}/run?name=first#test/shop::1::1")
    button = find(browser, f"{group} [value=PASS]")
    button.click()
    find(browser, f"{group} [value=PASS][aria-pressed=true]")
    # This is the second click of a double click, as it comes when the first is already saved.
    browser.execute_script("arguments[0].dispatchEvent(new MouseEvent('click', {bubbles: true, detail: 2}))", button)

    browser.get(f"http://{address}/run?name={LONG_NAME}#test/shop::1::1")
    wait(browser, lambda: "other code" in find(browser, group).text)
    assert texts(browser, "[aria-pressed=true]") == []
    ActionChains(browser).double_click(find(browser, f"{group} [value=FAIL]")).perform()
    wait(browser, lambda: "Saved" in find(browser, group).text)
    browser.refresh()
    find(browser, f"{group} [value=FAIL][aria-pressed=true]")

    labels = json.loads((runs / "labels.json").read_text())
    assert {label["run_folder"]: label["expected_status"] for label in labels} == {"first": "PASS", LONG_NAME: "FAIL"}
    done = run_forked("e2eval", "calibrate", "--golden", runs / "labels.json", "--json")
    assert json.loads(done.stdout)["compared"] == 2


def test_a_reload_shows_new_patches(browser, address, runs):
    page = f"http://{address}/run?name=first#test/shop::1::1"
    browser.get(page)
    [test] = json.loads((runs / "first/baseline.json").read_text())["tests"]
    diff = "--- a/steps.py\n+++ b/steps.py\n@@ -1 +1 @@\n+assert newly_proved\n"
    change = {"kind": "assertion", "place": {"file": "steps.py", "line": 1}, "reason": "", "pins": [], "kills": []}
    scores = dict.fromkeys(Scores.model_fields, 0)
    patch = {"record_key": "shop::1::1", "scenario_title": None, "content_digest": test["content_digest"]}
    patch |= {"before": scores, "after": scores, "changes": [change | {"diff": diff}], "diff": diff}
    (runs / "first/strengthen.json").write_bytes(json_of(Strengthening(patches=[patch])))
    browser.refresh()
    assert "newly_proved" in browser.page_source


def test_a_damaged_run_opens_as_a_page_with_the_cure(browser, address, runs):
    basic_run(runs / "broken")
    replace_in_log(runs / "broken", b'"rules"', b'"ru\xffes"')
    browser.get(f"http://{address}/")
    find(browser, "tr:has(.tag.bad) a[href$=broken]").click()
    assert re.search("is damaged: .* again with", find(browser, "main .notice").text)


@contextmanager
def held_run(project_folder, output):
    """Starts a real run, whose only test waits until the block ends."""
    go = project_folder.with_name("go")
    hold = f"import os, select\nwhile not os.path.exists({str(go)!r}): select.select([], [], [], 0.1)"
    project = write_project(project_folder, {"1": [case(when=hold)]}, {"index.html": "<p>"})
    flags = ["--offline", "--quiet", "--confine", "off", "--no-coverage", "--runner-timeout", 300]
    with subprocess.Popen(command("e2eval", "run", project, "--output", output, *flags)):
        try:
            yield
        finally:
            go.touch()


def test_the_list_and_the_page_follow_a_run_and_notice_a_server_that_is_gone(browser, address, runs, tmp_path):
    def open_tab(url):
        browser.switch_to.new_window("window")
        browser.get(url)
        return browser.current_window_handle

    browser.get(f"http://{address}/")
    the_list = browser.current_window_handle
    Select(find(browser, "[name=head]")).select_by_value("first")
    browser.find_element(By.XPATH, "//th/button[.='Run']").click()
    with held_run(tmp_path / "p", runs / "going"), serving(runs) as (other_address, other_server):
        find(browser, "#live progress")
        started = texts(browser, "tr:has([href$=going]) td")[0]
        the_page = open_tab(f"http://{address}/run?name=going")
        find(browser, "#progress progress")
        assert "--resume" not in find(browser, "body").text

        orphans = [open_tab(f"http://{other_address}{path}") for path in ("/", "/run?name=going")]
        other_server.terminate()
        for orphan in orphans:
            browser.switch_to.window(orphan)
            wait(browser, lambda: find(browser, "#gone").is_displayed())
            assert "running" not in find(browser, "body").text
            browser.close()

    browser.switch_to.window(the_page)
    wait(browser, lambda: not texts(browser, "#progress"))
    browser.close()
    browser.switch_to.window(the_list)
    find(browser, "[name=head] [value=going]")
    assert find(browser, "[name=head]").get_property("value") == "first"
    names = texts(browser, "#runs tbody th")
    assert names == sorted(names)
    assert texts(browser, "tr:has([href$=going]) td")[0] == started


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/", {"Host": "other.example"}, 400),
        ("POST", "/labels", {"Origin": "http://other.example"}, 403),
        ("POST", "/labels", {}, 403),
        ("GET", "/run?name=..", {}, 404),
    ],
)
def test_other_hosts_sites_and_folders_are_refused(address, method, path, headers, status):
    connection = HTTPConnection(address)
    connection.request(method, path, "{}", headers)
    assert connection.getresponse().status == status
