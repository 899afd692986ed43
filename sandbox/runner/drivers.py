"""Makes `webdriver.Chrome()` in step code give the browser that the job calls for.

The class is changed in place, so every way of importing or subclassing it works.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from selenium.webdriver import ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.remote.command import Command

from .browser import Browser, Execute
from .devtools import Message, socket_url
from .flags import attach_options, launch_options
from .interception import Interception
from .other_browsers import intercept_other_browsers, stop_driver_downloads
from .pages import Pages, page_script
from .protocol import Chrome, Job, Report, Watch, env_error, language_variable, would_not_start
from .served import Responses
from .shortcuts import QUERIES, atom_of
from .sleeping import Sleeper
from .streams import Streams
from .tape import Tape
from .warm import WarmAddresses
from .warm_tab import BorrowedService, WarmTab
from .witness import Witness
from .workspace import Workspace

real_init, real_quit, real_execute = WebDriver.__init__, WebDriver.quit, WebDriver.execute


class Drivers:
    def __init__(
        self, job: Job, chrome: Chrome, workspace: Workspace, warm: WarmAddresses | None, witness: Witness
    ) -> None:
        self._job, self._workspace, self._warm, self._witness = job, workspace, warm, witness
        self._chrome: Chrome = {
            **chrome,
            "locale": job["locale"],
            "width": job["viewport"][0],
            "height": job["viewport"][1],
        }
        self._can_borrow = self._chrome == chrome
        self._open: dict[WebDriver, Browser] = {}
        self._all_pages: list[Pages] = []
        self._trouble: Report | None = None
        self._in_doubt = self._needs_own_browser = self._is_armed = False
        self.sleeper = Sleeper(self.open_pages)
        self._tape = Tape(job, has_own_server=lambda: bool(job["hosting"]) or self.sleeper.something_else_runs())
        self._streams = Streams(job["streams"])
        self._served = Responses(job, witness.portable, witness.hear) if job["hosting"] else None

    def install(self) -> None:
        def replace(name: str, function: Callable[..., Any]) -> None:
            setattr(WebDriver, name, lambda *args, **kwargs: function(*args, **kwargs))

        self.sleeper.watch_processes()
        replace("__init__", self._start)
        replace("quit", self._quit)
        replace("execute", self._execute)
        if hosting := self._job["hosting"]:
            self._tape.note_opened(hosting["url"] or "")
            intercept_other_browsers(lambda name: None if hosting["force_chrome"] else self._refuse(name))
            stop_driver_downloads(self._chrome["driver"])

    def arm_fault(self) -> None:
        """A seeded fault lies dormant during setup, such as a login in a hook."""
        if "fault" in self._job["watch"] and not self._is_armed:
            self._is_armed = True
            for pages in self.open_pages():
                pages.renew_settings()
                pages.evaluate("__e2eval.arm()")

    def report(self) -> Report:
        found: Report = {"in_doubt": self._in_doubt, "recorded": self._tape.recorded, "streams": self._streams.found}
        return found | {"served": self._served.kept, "own_browser": self._needs_own_browser} if self._served else found

    def open_pages(self) -> list[Pages]:
        return [browser.pages for browser in self._open.values() if browser.pages]

    def trouble(self) -> Report | None:
        """How a browser of this job has broken, if one has."""
        return self._trouble or next(filter(None, (browser.trouble() for browser in self._open.values())), None)

    def quit_all(self) -> None:
        for driver in list(self._open):
            self._quit(driver)

    def _refuse(self, name: str) -> None:
        message = f"The suite asks for webdriver.{name}, but e2eval drives only a local Chrome. Add --force-chrome."
        self._trouble = env_error("other_browser", message)
        raise RuntimeError(message)

    def _start(self, driver: WebDriver, *args: Any, **kwargs: Any) -> None:
        options = next((given for given in (*args, *kwargs.values()) if isinstance(given, ChromeOptions)), None)
        try:
            with self.sleeper.our_own_work():
                self._open[driver] = self._borrow(driver, options or ChromeOptions()) or self._launch(driver, options)
        except Exception as error:
            self._trouble = would_not_start(error)
            raise

    def _borrow(self, driver: WebDriver, theirs: ChromeOptions) -> Browser | None:
        # chromedriver would show a session the windows of every context, so there is one at a time.
        if self._warm is None or not self._can_borrow or any(isinstance(b, WarmTab) for b in self._open.values()):
            return None
        if (options := attach_options(self._warm.debugger, theirs)) is None:
            self._needs_own_browser = True
            return None
        service = BorrowedService(self._chrome["driver"], port=self._warm.driver_port)
        size = self._chrome["width"], self._chrome["height"]
        browser = WarmTab(self._warm, service, size, self._job["toolbar_height"])
        browser.serve(driver, options, may_defer=self._warm.defers_sessions)
        self._equip(browser)
        real_init(driver, options=options, service=service)
        return browser

    def _launch(self, driver: WebDriver, theirs: ChromeOptions | None) -> Browser:
        service = Service(self._chrome["driver"], env=os.environ | language_variable(self._chrome))
        real_init(driver, options=launch_options(self._chrome, theirs or ChromeOptions()), service=service)
        browser = Browser(socket_url(driver.caps["goog:chromeOptions"]["debuggerAddress"]), service)
        self._equip(browser)
        return browser

    def _equip(self, browser: Browser) -> None:
        job = self._job
        stubs = [f"stub_{name}" for name in job["stubs"] if name != "network"]
        # The plain engine's baseline is the arbiter: its pages keep their own time and chance.
        steering = [] if job["seed"] is None else ["random", "clock", "readings", "busy"]
        is_shell = isinstance(browser, WarmTab) and self._chrome["shell"]
        scripts = [*steering, *(["unlike_chrome"] if is_shell else []), *stubs, *self._witness.scripts]
        if self._served:
            scripts += self._served.scripts
        browser.pages = Pages(browser.devtools, scripts, self._page_settings, _seeding(job["watch"]))
        if self._served:
            browser.pages.on_tab(partial(self._served.open_the_way, browser.devtools))
            browser.pages.on_service_worker(partial(self._served.prepare_service_worker, browser.devtools))
        browser.pages.on_report(self.sleeper.hear)
        browser.pages.on_report(self._note_doubt)
        self._all_pages.append(browser.pages)
        self._witness.listen(browser.devtools, browser.pages)
        Interception(
            browser.devtools,
            job["watch"].get("replacements", []),
            self._tape,
            self._served,
            self._streams,
            stubs_network="network" in job["stubs"],
        )
        browser.pages.attach()

    def _note_doubt(self, kind: str, _value: object) -> None:
        self._in_doubt |= kind == "unlike_chrome"

    def _page_settings(self) -> Message:
        return {
            # A page that is loaded again should not draw the same numbers again.
            "seed": (self._job["seed"] or 0) + sum(pages.documents_opened for pages in self._all_pages),
            "ahead": 1000 * (self.sleeper.skipped + self._job["clock_shift"]),
            "armed": self._is_armed,
            **self._job["watch"].get("probes", {}),
            **self._job["watch"].get("survey", {}),
        }

    def _quit(self, driver: WebDriver) -> None:
        with self.sleeper.our_own_work():
            if browser := self._open.pop(driver, None):
                self._trouble = self._trouble or browser.trouble()
                if browser.pages:
                    self._witness.leave(browser.pages)
                self._streams.settle()
                browser.release()
            with suppress(AttributeError):  # it never started
                if browser is None or browser.has_session:
                    real_quit(driver)

    def _execute(self, driver: WebDriver, driver_command: str, params: Message | None = None) -> Message:
        if driver_command == Command.GET and params:
            params = params | {"url": self._workspace.resolve(params["url"])}
            self._tape.note_opened(params["url"])
        execute: Execute = partial(real_execute, driver)
        browser = self._open.get(driver)
        if browser is None or browser.pages is None:
            return execute(driver_command, params)
        if driver_command not in QUERIES and not atom_of(driver_command, params or {}):
            self.sleeper.before_action()
        return self._witness.command(partial(browser.execute, execute), browser.pages, driver_command, params)


def _seeding(watch: Watch) -> str:
    """The code that seeds the job's fault in a page, if it has one."""
    if "fault" not in watch:
        return ""
    effect = "() => {}" if watch.get("fault_is_idle") else "onConditionMet"
    return f"{page_script('fault')}__e2eval.seed(() => {{{watch['fault']}\nreturn [isConditionMet, {effect}]; }});"
