"""Opens the pages that e2eval writes, in Chromium."""

from contextlib import contextmanager

from selenium import webdriver

from e2eval.project.machine import find_browser
from e2eval.settings import Settings

PHONE = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False}
# Follows every link within the page, and returns what is wrong with the views that they lead to.
WALK = """
    const problems = [];
    const hashes = new Set(["#"]);
    for (const hash of hashes) {
        history.replaceState(null, "", hash);
        if (views.size) show();
        if (shown === "missing") problems.push(`${hash} leads nowhere`);
        if (document.documentElement.scrollWidth > innerWidth) problems.push(`${hash} is wider than a phone`);
        for (const link of document.querySelectorAll("a[href^='#']")) hashes.add(link.getAttribute("href"));
    }
    return problems;
"""


@contextmanager
def chromium():
    found = find_browser(Settings(offline=True))
    options = webdriver.ChromeOptions()
    options.binary_location = found.binary
    for flag in ("--headless=new", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(flag)
    options.add_argument("--window-size=1280,900")
    with webdriver.Chrome(options, webdriver.ChromeService(found.driver)) as driver:
        driver.implicitly_wait(60)
        yield driver


def read_on_a_phone(*files):
    """Returns the text of each page's first view, once all of its views have been found sound."""
    texts = []
    with chromium() as browser:
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
        for file in files:
            browser.get(file.as_uri())
            texts.append(browser.find_element("tag name", "main").text)
            problems = browser.execute_script(WALK) + browser.get_log("browser")
            assert not problems, problems
    return texts
