"""The report's page, in Chromium."""

import re

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from tests.browsing import PHONE, read_on_a_phone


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
    find(browser, "#actions + .list a[href*='?at=']").send_keys(Keys.ENTER)
    assert find(browser, ".target mark.bad").text
    assert browser.switch_to.active_element == find(browser, ".target")


def test_search_filters_and_order_work_by_keyboard(page):
    browser = page()
    find(browser, "body").send_keys("/")
    browser.switch_to.active_element.send_keys("stro")
    assert texts(browser, "tbody th a") == ["Strong"]
    assert len(texts(page("tests?risk=critical"), "tbody th a")) == 2
    page("tests").find_element(By.XPATH, "//th/button[.='Risk']").send_keys(Keys.ENTER)
    assert texts(browser, "tbody th a")[-1] == "Strong"


def test_a_failure_has_its_screenshot_and_a_project_its_kills(page):
    browser = page("test/shop::1::3")
    wait(browser, lambda: find(browser, "main img").get_property("naturalWidth") == 1280)
    browser = page("project/shop")
    assert len(texts(browser, ".matrix .caught")) == len(texts(browser, ".matrix .missed")) == 3


def test_the_map_leads_from_a_file_to_its_lines_and_the_tests_that_guard_them(page):
    browser = page()
    assert texts(browser, ".map tbody tr") == ["app.js\n1 0 1"]
    find(browser, ".map a").send_keys(Keys.ENTER)
    wait(browser, lambda: find(browser, "h1").text == "app.js")
    assert texts(browser, ".listing > .unreached") == ["function unused() { return 1 + 1 }"]
    assert "add.onclick" in texts(browser, ".listing > .guarded")[-1]
    assert "caught + became -. Caught by Strong. Missed by =1+1" in "\n".join(texts(browser, ".listing > p"))


def test_a_missed_fault_is_shown_beside_the_page_without_it(page):
    browser = page("test/shop::1::2")
    pair = find(browser, ".pair")
    images = pair.find_elements(By.TAG_NAME, "img")
    wait(browser, lambda: all(image.get_property("naturalWidth") for image in images))
    assert len({image.get_attribute("src") for image in images}) == 2
    assert texts(pair, "mark.good") == ["12"]
    assert texts(pair, "mark.bad") in (["-12"], ["13"], ["0"])
    assert all(0 < box.size["width"] < images[0].size["width"] / 4 for box in pair.find_elements(By.TAG_NAME, "i"))


def test_a_test_that_adds_nothing_is_named_with_its_time(page):
    [row] = texts(page("fixes"), "#redundant ~ .card tbody tr")
    assert re.fullmatch(r"=1\+1 .* \d+\.\d Nothing\..*", row, re.DOTALL)


def test_back_and_a_reload_return_to_the_same_order_place_and_link(page, browser):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE | {"height": 200})
    heading = page("tests").find_element(By.XPATH, "//th/button[.='Test']")
    heading.click()
    heading.click()
    order = texts(browser, "tbody th a")
    link = browser.find_element(By.LINK_TEXT, "Strong")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
    place = browser.execute_script("return scrollY")
    link.click()
    wait(browser, lambda: find(browser, "h1").text == "Strong")
    for go in (browser.back, browser.refresh):
        go()
        wait(browser, lambda: find(browser, "h1").text == "Tests")
        found = texts(browser, "tbody th a"), browser.execute_script("return scrollY")
        assert (*found, browser.switch_to.active_element.text) == (order, place, "Strong")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert (order[0], place > 0) == ("Broken", True)
    assert browser.current_url.endswith("#tests?sort=-Test")


@pytest.mark.parametrize(
    ("view", "title"),
    [
        ("test/shop%3A%3A1%3A%3A1", "Strong"),
        ("test/shop::9::9", "Not in this report"),
        ("test/%", "Not in this report"),
        ("project/shop?at=app.js:2", "app.js"),
    ],
)
def test_an_address_leads_to_its_view_or_says_that_there_is_none(page, view, title):
    assert find(page(view), "h1").text == title


def test_every_link_leads_to_a_view_that_fits_a_phone(base):
    [overview] = read_on_a_phone(base / "report.html")
    assert "Which tests can I trust?" in overview


@pytest.mark.parametrize("view", ["", "fixes", "tests", "project/shop", "file/shop/app.js", "test/shop::1::2"])
def test_no_view_runs_users_text_or_overflows_a_phone(page, browser, view):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    strays = "document.querySelectorAll('img[onerror], #injected').length"
    found = page(view).execute_script(f"return [{strays}, document.documentElement.scrollWidth <= innerWidth]")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert found == [0, True]
    assert view in ("", "fixes") or "=1+1 <img src=x" in find(browser, "main").text
    assert browser.get_log("browser") == []


def test_the_chosen_theme_is_kept(page):
    browser = page()
    light = find(browser, "body").value_of_css_property("background-color")
    find(browser, "#theme").click()
    assert find(browser, "body").value_of_css_property("background-color") != light
    browser.refresh()
    assert find(browser, "body").value_of_css_property("background-color") != light
    find(browser, "#theme").click()
