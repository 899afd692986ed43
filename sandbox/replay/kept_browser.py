"""Keeps the warm tab, with its sessions and its scripts, from one run of a replay to the next."""

import json

from selenium.webdriver import ChromeOptions
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.remote.command import Command

from ..browser.watcher import Watcher
from ..drivers.selenium.driver import SeleniumDriver
from ..drivers.selenium.warm_tab import WarmTab
from .messages import BrowserCommand, DoubtError, Request

# These neither read nor change the page that is open.
BLIND_COMMANDS = (Command.SET_TIMEOUTS, Command.SET_WINDOW_RECT, Command.W3C_MAXIMIZE_WINDOW)


class KeptBrowser:
    tab: WarmTab

    def __init__(self, watcher: Watcher, selenium: SeleniumDriver) -> None:
        self._watcher = watcher
        self._selenium = selenium
        self.driver: WebDriver | None = None
        self.is_open = False
        """The run under way has started it, and has not quit it."""

    @property
    def waits_implicitly(self) -> bool:
        assert self.driver
        return self._selenium.waits_implicitly(self.driver)

    @property
    def has_downloaded(self) -> bool:
        return self.driver is not None and self.tab.has_downloaded

    def renew(self) -> None:
        """Call it between two runs. A tab that cannot be made as new is thrown away."""
        if self.driver and not self.tab.try_to_renew():
            self.driver.quit()
            self.driver = None

    def take_up(self, options: ChromeOptions, *, looks_ahead: bool) -> None:
        if self.driver:
            self._selenium.take_up(self.driver)
        elif self._selenium.can_lend_the_warm_tab(options):
            self.driver = WebDriver(options=options)
            self.tab = self._selenium.warm_tab_of(self.driver)
        else:
            raise DoubtError("The test needs a browser of its own.")
        self.tab.pages.puts_off_settings = looks_ahead
        self.is_open = True

    def prepare_for(self, request: Request) -> None:
        """The last run's page may still be open. Only a request that could tell has to wait for a blank one."""
        if not self.tab.page.is_retired:
            return
        if isinstance(request, BrowserCommand) and (request.name in BLIND_COMMANDS or _opens_a_new_page(request)):
            return
        if not self.tab.try_to_wipe():
            raise DoubtError("The tab could not be wiped.")
        self.tab.pages.restart()

    def abandon(self) -> None:
        """The run is over, so it no longer matters what a page that it left open shows."""
        if self.is_open:
            with self.tab.pages.showing("[]"):
                self.put_away()

    def put_away(self) -> None:
        if self.is_open:
            self.is_open = False
            self._watcher.put_away(self.tab)


def _opens_a_new_page(command: BrowserCommand) -> bool:
    if command.name != Command.GET:
        return False
    url = json.loads(command.params)["url"]
    return url.startswith("file:") and "#" not in url
