"""The report's page and the dashboard, in Chromium."""

import json
import re
import subprocess
from http.client import HTTPConnection

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.forking import run_forked
from tests.support import case, command, write_project


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector) if element.is_displayed()]


def wait(browser, condition):
    WebDriverWait(browser, 120, 0.1).until(lambda _: condition())


@pytest.fixture
def page(browser, base, tmp_path):
    """Alone in a folder, since it must need nothing beside it."""
    (tmp_path / "report.html").write_bytes((base / "report.html").read_bytes())

    def show(view=""):
        browser.get("about:blank")
        browser.get(f"{(tmp_path / 'report.html').as_uri()}#{view}")
        return browser

    return show


def test_a_fix_leads_to_its_marked_line(page):
    browser = page()
    assert texts(browser, "h2")[0] == "Fix first"
    find(browser, ".list a[href*='?at=']").send_keys(Keys.ENTER)
    assert find(browser, ".target mark.bad").text
    assert browser.switch_to.active_element == find(browser, ".target")


def test_search_filters_and_order_work_by_keyboard(page):
    browser = page()
    find(browser, "body").send_keys("/")
    browser.switch_to.active_element.send_keys("stro")
    assert texts(browser, "tbody th") == ["Strong"]
    assert len(texts(page("tests?risk=critical"), "tbody th")) == 2
    page("tests").find_element(By.XPATH, "//th/button[.='Risk']").send_keys(Keys.ENTER)
    assert texts(browser, "tbody th")[-1] == "Strong"


def test_a_failure_has_its_screenshot_and_a_project_its_source_and_kills(page):
    browser = page("test/shop::1::3")
    wait(browser, lambda: find(browser, "main img").get_property("naturalWidth") == 1280)
    browser = page("project/shop")
    assert texts(browser, ".listing > .unreached") == ["function unused() { return 1 + 1 }"]
    assert len(texts(browser, ".matrix .caught")) == len(texts(browser, ".matrix .missed")) == 3
    assert "killed + became -" in "\n".join(texts(browser, ".listing > p"))


@pytest.mark.parametrize("view", ["", "fixes", "tests", "project/shop", "test/shop::1::2"])
def test_no_view_runs_users_text_or_overflows_a_phone(page, browser, view):
    narrow = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", narrow)
    strays = "document.querySelectorAll('img, #injected').length"
    found = page(view).execute_script(f"return [{strays}, document.documentElement.scrollWidth <= innerWidth]")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert found == [0, True]
    assert view in ("", "fixes") or "=1+1 <img src=x" in find(browser, "main").text
    assert browser.get_log("browser") == []


def test_the_theme_can_be_switched(page):
    browser = page()
    light = find(browser, "body").value_of_css_property("background-color")
    find(browser, "#theme").click()
    assert find(browser, "body").value_of_css_property("background-color") != light


@pytest.fixture(scope="module")
def address(weakened):
    with subprocess.Popen(
        command("e2eval", "serve", weakened.parent, "--port", 0), stdout=subprocess.PIPE, text=True
    ) as server:
        yield re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
        server.terminate()


def test_the_dashboard_shows_a_trend_and_compares(browser, address):
    browser.get(f"http://{address}/")
    assert len(browser.find_elements(By.CSS_SELECTOR, ".trend .series circle")) == 2
    for side, name in {"base": "base", "head": "weakened"}.items():
        Select(find(browser, f"[name={side}]")).select_by_value(name)
    find(browser, "form button").click()
    assert find(browser, "li:has(.regressed) a").text == "shop::1::1"


def test_a_label_is_kept_for_calibrate(browser, address, base):
    button = "[data-focus=oracle_critic] [value=FAIL]"
    browser.get(f"http://{address}/run?name=base#test/shop::1::2")
    find(browser, button).click()
    find(browser, f"{button}[aria-pressed=true]")
    browser.refresh()
    find(browser, f"{button}[aria-pressed=true]")
    done = run_forked("e2eval", "calibrate", "--golden", base.parent / "labels.json", "--evaluation", base, "--json")
    assert json.loads(done.stdout)["matched"] == 1


def test_progress_appears_without_a_reload(browser, address, base, tmp_path):
    hold = f"import os, select\nwhile not os.path.exists({str(tmp_path / 'go')!r}): select.select([], [], [], 0.1)"
    project = write_project(tmp_path / "p", {"1": [case(when=hold)]}, {"index.html": "<p>"})
    browser.get(f"http://{address}/")
    flags = ["--offline", "--quiet", "--confine", "off", "--no-coverage", "--runner-timeout", 300]
    with subprocess.Popen(command("e2eval", "run", project, "--output", base.parent / "going", *flags)):
        try:
            find(browser, "#live progress")
        finally:
            (tmp_path / "go").touch()
    wait(browser, lambda: "running" not in find(browser, "#live").text)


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
