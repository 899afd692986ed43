"""A worker opens these short sessions for itself, to learn how this Chrome and its driver behave."""

from typing import Any

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Chrome as ChromeDriver
from selenium.webdriver import ChromeOptions, Remote
from selenium.webdriver.chrome.service import Service
from urllib3.exceptions import HTTPError

from ...browser.pages import PAGE_FOLDER
from ...protocol import Chrome, Report, would_not_start
from .options import launch_options
from .tab import ELEMENT_ID


def try_a_session(debugger: str, driver_port: int) -> tuple[dict[str, Any], bool]:
    """Returns a session's capabilities, and whether chromedriver names elements as `tab.py` does. Raises OSError."""
    options = ChromeOptions()
    options.debugger_address = debugger
    try:
        with Remote(f"http://127.0.0.1:{driver_port}", options=options) as driver:
            has_known_ids = bool(ELEMENT_ID.fullmatch(driver.find_element("tag name", "html").id))
            driver.close()
    except (HTTPError, WebDriverException) as error:
        raise OSError(getattr(error, "msg", error)) from error
    return driver.caps, has_known_ids


def measure_toolbar(chrome: Chrome) -> Report:
    options = launch_options(chrome, ChromeOptions())
    try:
        with ChromeDriver(options=options, service=Service(chrome["driver"])) as driver:
            driver.get((PAGE_FOLDER / "blank.html").as_uri())
            return {"toolbar_height": chrome["height"] - driver.execute_script("return innerHeight")}
    except (OSError, WebDriverException) as error:
        return would_not_start(error)
