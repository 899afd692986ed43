"""Adapts the libraries through which tests drive a browser. A suite's interpreter may have either or both."""

from ..browser.watcher import Watcher
from .base import Driver
from .playwright.driver import PlaywrightDriver
from .playwright.warm import KeptPlaywright
from .selenium import HAS_SELENIUM
from .selenium.warm import WarmAddresses


def drivers_for(watcher: Watcher, warm: WarmAddresses | None, kept: KeptPlaywright | None) -> list[Driver]:
    drivers: list[Driver] = [PlaywrightDriver(watcher, kept)]
    if HAS_SELENIUM:
        from .selenium.driver import SeleniumDriver

        drivers.append(SeleniumDriver(watcher, warm))
    return drivers
