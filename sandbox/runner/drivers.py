"""Makes `webdriver.Chrome()` in step code give the browser that the job calls for.

The class is changed in place, so every way of importing or subclassing it works.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from selenium.webdriver import ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.remote.command import Command

from .browser import Browser
from .delivery import deliver
from .devtools import Message, socket_url
from .flags import attach_options, launch_options
from .pages import Pages
from .protocol import Chrome, Job, Report, would_not_start
from .recorder import Recorder
from .sleeping import Sleeper
from .warm import WarmAddresses
from .warm_tab import BorrowedService, WarmTab
from .workspace import Workspace

real_init, real_quit, real_execute = WebDriver.__init__, WebDriver.quit, WebDriver.execute


class Drivers:
    def __init__(self, job: Job, chrome: Chrome, workspace: Workspace, warm: WarmAddresses | None) -> None:
        self._job, self._chrome, self._workspace, self._warm = job, chrome, workspace, warm
        self._open: dict[WebDriver, Browser] = {}
        self._all_pages: list[Pages] = []
        self._trouble: Report | None = None
        self.in_doubt = False
        self.sleeper = Sleeper(self.open_pages)
        self.recorder = Recorder(workspace.application)

    def install(self) -> None:
        def replace(name: str, function: Callable[..., Any]) -> None:
            setattr(WebDriver, name, lambda *args, **kwargs: function(*args, **kwargs))

        replace("__init__", self._start)
        replace("quit", self._quit)
        replace("execute", self._execute)

    def open_pages(self) -> list[Pages]:
        return [browser.pages for browser in self._open.values() if browser.pages]

    def trouble(self) -> Report | None:
        """How a browser of this job has broken, if one has."""
        return self._trouble or next(filter(None, (browser.trouble() for browser in self._open.values())), None)

    def quit_all(self) -> None:
        for driver in list(self._open):
            self._quit(driver)

    def _start(self, driver: WebDriver, options: ChromeOptions | None = None, *_: Any, **_unused: Any) -> None:
        try:
            with self.sleeper.our_own_work():
                self._open[driver] = self._borrow(driver, options or ChromeOptions()) or self._launch(driver, options)
        except Exception as error:
            self._trouble = would_not_start(error)
            raise

    def _borrow(self, driver: WebDriver, theirs: ChromeOptions) -> Browser | None:
        # chromedriver would show a session the windows of every context, so there is one at a time.
        if self._warm is None or any(isinstance(browser, WarmTab) for browser in self._open.values()):
            return None
        if (options := attach_options(self._warm.debugger, theirs)) is None:
            return None
        service = BorrowedService(self._chrome["driver"], port=self._warm.driver_port)
        size = self._chrome["width"], self._chrome["height"]
        browser = WarmTab(self._warm.socket_url, service, size, self._job["toolbar_height"])
        self._equip(browser)
        real_init(driver, options=options, service=service)
        return browser

    def _launch(self, driver: WebDriver, theirs: ChromeOptions | None) -> Browser:
        service = Service(self._chrome["driver"])
        real_init(driver, options=launch_options(self._chrome, theirs or ChromeOptions()), service=service)
        browser = Browser(socket_url(driver.caps["goog:chromeOptions"]["debuggerAddress"]), service)
        self._equip(browser)
        return browser

    def _equip(self, browser: Browser) -> None:
        instrument = self._job["instrument"]
        if not (self._warm or instrument):
            return  # the plain engine's baseline is the arbiter: nothing of ours enters its pages
        scripts = ["random", "clock", "busy", "unlike_chrome", *(["probes", "observer"] if instrument else [])]
        browser.pages = Pages(browser.devtools, scripts, self._page_settings)
        browser.pages.on_report(self.sleeper.hear)
        if isinstance(browser, WarmTab) and self._chrome["shell"]:
            browser.pages.on_report(self._note_doubt)
        self._all_pages.append(browser.pages)
        if instrument:
            self.recorder.listen(browser.devtools, browser.pages)
            deliver(browser.devtools, instrument["replacements"])
        browser.pages.attach()

    def _note_doubt(self, kind: str, _value: object) -> None:
        self.in_doubt |= kind == "unlike_chrome"

    def _page_settings(self) -> Message:
        instrument = self._job["instrument"]
        return {
            # A page that is loaded again should not draw the same numbers again.
            "seed": self._job["seed"] + sum(pages.documents_opened for pages in self._all_pages),
            "ahead": 1000 * (self.sleeper.skipped + (instrument["clock_shift"] if instrument else 0)),
            "active": instrument and instrument["active"],
            "usualLoopTurns": instrument and instrument["usual_loop_turns"],
        }

    def _quit(self, driver: WebDriver) -> None:
        with self.sleeper.our_own_work():
            if browser := self._open.pop(driver, None):
                self._trouble = self._trouble or browser.trouble()
                if browser.pages and self._job["instrument"]:
                    self.recorder.snapshot(browser.pages)
                browser.release()
            with suppress(AttributeError):  # it never started
                real_quit(driver)

    def _execute(self, driver: WebDriver, driver_command: str, params: Message | None = None) -> Message:
        if driver_command == Command.GET and params:
            params = params | {"url": self._workspace.resolve(params["url"])}
        execute = partial(real_execute, driver)
        browser = self._open.get(driver)
        return browser.execute(execute, driver_command, params) if browser else execute(driver_command, params)
