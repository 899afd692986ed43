"""Handles what a user's suite may ask for besides `webdriver.Chrome()`: another browser, or a driver to download."""

import importlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from selenium import webdriver

KINDS = ("Edge", "Firefox", "Remote", "Safari")
DRIVER_MANAGERS = {
    "chrome": "ChromeDriverManager",
    "firefox": "GeckoDriverManager",
    "microsoft": "EdgeChromiumDriverManager",
}


def intercept_other_browsers(asked_for: Callable[[str], None]) -> None:
    """Unless `asked_for` raises, the object becomes a Chrome."""

    def replace(name: str) -> None:
        kind = getattr(webdriver, name)
        real_init = kind.__init__

        def start(driver: Any, *args: Any, **kwargs: Any) -> None:
            if not isinstance(driver, webdriver.Chrome):  # which is a Remote too
                asked_for(name)
                driver.__class__ = webdriver.Chrome
                driver.__init__(*args, **kwargs)
            else:
                real_init(driver, *args, **kwargs)

        kind.__init__ = start

    for name in KINDS:
        replace(name)


def stop_driver_downloads(driver: str) -> None:
    for module, name in DRIVER_MANAGERS.items():
        with suppress(ImportError, AttributeError):
            manager = getattr(importlib.import_module(f"webdriver_manager.{module}"), name)
            manager.__init__ = lambda *_, **__: None
            manager.install = lambda _: driver
