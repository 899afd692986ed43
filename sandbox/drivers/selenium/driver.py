"""Makes `webdriver.Chrome()` in step code give the browser that the job calls for.

The class is changed in place, so every way of importing or subclassing it works.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.remote.command import Command

from ...browser.devtools import Message, socket_url
from ...browser.watcher import Watcher
from ...protocol import env_error, language_variable, would_not_start
from ..base import Driver
from .browser import Execute, SeleniumBrowser
from .options import attach_options, ignores_certificates, launch_options, options_among, unusual_options, window_size
from .other_browsers import intercept_other_browsers, stop_driver_downloads
from .scripts import SCRIPTS, only_reads
from .shortcuts import FINDS, QUERIES, atom_of
from .waits import ImplicitWait, announce_explicit_waits
from .warm import WarmAddresses
from .warm_tab import BorrowedService, WarmTab
from .window import Size, Window

# These say what the test wanted to know. Others, such as typed keys, may be secrets.
TRACED_PARAMETERS = ("name", "propertyName", "script", "url")
SECONDS_FOR_ANSWERS = 0.2
INPUTS = (Command.CLEAR_ELEMENT, Command.CLICK_ELEMENT, Command.SEND_KEYS_TO_ELEMENT, Command.W3C_ACTIONS)

real_init = WebDriver.__init__
real_quit = WebDriver.quit
real_execute = WebDriver.execute


def replace_methods(*, start: Callable[..., None], end: Callable[..., None], execute: Callable[..., Message]) -> None:
    """Each function gets the `WebDriver` as its first argument."""

    def replace(name: str, function: Callable[..., Any]) -> None:
        setattr(WebDriver, name, lambda *args, **kwargs: function(*args, **kwargs))

    replace("__init__", start)
    replace("quit", end)
    replace("execute", execute)


class SeleniumDriver(Driver):
    def __init__(self, watcher: Watcher, warm: WarmAddresses | None) -> None:
        self._watcher = watcher
        self._warm = warm
        self._chrome = watcher.chrome
        self._open: dict[WebDriver, SeleniumBrowser] = {}
        self._implicit_waits: dict[WebDriver, ImplicitWait] = {}
        self._has_own_timeout = False
        self._requests_awaited = 0

    def install(self) -> None:
        replace_methods(start=self._start, end=self._quit, execute=self._execute)
        announce_explicit_waits(self._watcher.sleeper, self._watcher.conversation)
        if hosting := self._watcher.job["hosting"]:
            intercept_other_browsers(partial(self._refuse_unless_forced, force_chrome=hosting["force_chrome"]))
            stop_driver_downloads(self._chrome["driver"])

    def quit_all(self) -> None:
        for driver in list(self._open):
            self._quit(driver)

    def can_lend_the_warm_tab(self, options: ChromeOptions) -> bool:
        unusual = unusual_options(options, self._chrome)
        if unusual:
            self._watcher.unusual_options = unusual
        return not unusual

    def warm_tab_of(self, driver: WebDriver) -> WarmTab:
        browser = self._open[driver]
        assert isinstance(browser, WarmTab)
        return browser

    def waits_implicitly(self, driver: WebDriver) -> bool:
        return self._implicit_waits[driver].is_set

    def take_up(self, driver: WebDriver) -> None:
        """Goes on with a browser that an earlier run in this job has put away, as if it had just started."""
        self._watcher.take_up(self._open[driver])
        self._implicit_waits[driver] = ImplicitWait(self._watcher.sleeper)

    def _refuse_unless_forced(self, name: str, *, force_chrome: bool) -> None:
        if force_chrome:
            return
        message = f"The suite asks for webdriver.{name}, but e2eval drives only a local Chrome. Add --force-chrome."
        self._watcher.refusal = env_error("other_browser", message)
        raise WebDriverException(message)  # as for a browser that is not installed

    def _start(self, driver: WebDriver, *args: Any, **kwargs: Any) -> None:
        options = options_among(*args, *kwargs.values())
        try:
            with self._watcher.activity.our_own_work():
                self._open[driver] = self._borrow(driver, options) or self._launch(driver, options)
            if self._watcher.job["engine"] == "fast":
                self._implicit_waits[driver] = ImplicitWait(self._watcher.sleeper)
        except Exception as error:
            self._watcher.note_trouble(would_not_start(error))
            raise

    def _borrow(self, driver: WebDriver, theirs: ChromeOptions) -> SeleniumBrowser | None:
        """Lends the warm browser's tab, or returns None if the test needs a browser of its own."""
        # chromedriver would show a session the windows of every context, so there is one at a time.
        is_lent = any(isinstance(browser, WarmTab) for browser in self._open.values())
        if self._warm is None or is_lent or not self.can_lend_the_warm_tab(theirs):
            return None
        options = attach_options(self._warm.debugger, theirs)
        service = BorrowedService(self._chrome["driver"], port=self._warm.driver_port)
        screen = Size(self._chrome["width"], self._chrome["height"])
        toolbar = self._watcher.job["toolbar_height"]
        browser = WarmTab(self._warm, service, Window(window_size(theirs) or screen, screen, toolbar))
        browser.is_headless_shell = self._chrome["shell"] is not None
        if ignores_certificates(theirs):
            browser.ignore_certificate_errors()
        browser.serve(driver, options, may_defer=self._warm.defers_sessions)
        self._watch(browser)
        real_init(driver, options=options, service=service)
        return browser

    def _launch(self, driver: WebDriver, theirs: ChromeOptions) -> SeleniumBrowser:
        service = Service(self._chrome["driver"], env=os.environ | language_variable(self._chrome))
        real_init(driver, options=launch_options(self._chrome, theirs), service=service)
        browser = SeleniumBrowser(socket_url(driver.caps["goog:chromeOptions"]["debuggerAddress"]), service)
        self._watch(browser)
        return browser

    def _watch(self, browser: SeleniumBrowser) -> None:
        self._watcher.watch(browser)
        browser.pages.wait_for_a_tab()

    def _quit(self, driver: WebDriver) -> None:
        with self._watcher.activity.our_own_work():
            browser = self._open.pop(driver, None)
            if browser:
                self._watcher.release(browser)
            with suppress(AttributeError):  # it never started
                if browser is None or browser.has_session:
                    real_quit(driver)

    def _execute(self, driver: WebDriver, driver_command: str, params: Message | None = None) -> Message:
        if driver_command == Command.GET and params:
            params = params | {"url": self._watcher.address_to_open(params["url"])}
        execute: Execute = partial(real_execute, driver)
        browser = self._open.get(driver)
        if browser is None:
            return execute(driver_command, params)
        self._await_answers(browser)
        if _may_read_paint(driver_command, params or {}):
            self._watcher.observer.may_read_paint()
        if _is_a_query(driver_command, params or {}):
            self._watcher.sleeper.before_query((driver_command, dict(params or {})))
        else:
            self._watcher.sleeper.before_action()
        if driver_command in INPUTS:
            self._watcher.before_input()
        if driver_command == Command.CLOSE:
            self._watcher.observer.before_closing_a_window(browser.pages)
        response = None
        try:
            execute = partial(self._execute_in_time, browser, execute)
            if driver in self._implicit_waits:
                execute = partial(self._implicit_waits[driver].execute, execute)
            with self._watcher.conversation.browser_command():
                response = execute(driver_command, params)
            return response
        finally:
            answer = response.get("value") if response else None
            self._tell_the_observer(driver_command, params or {}, answer)

    def _await_answers(self, browser: SeleniumBrowser) -> None:
        """Our commands outrun a server that chromedriver's would not. A race that only they can lose is no kill."""
        if self._watcher.job["awaits_answers"] and browser.pages.requests_made != self._requests_awaited:
            self._watcher.sleeper.let_the_pages_finish(SECONDS_FOR_ANSWERS)
            self._requests_awaited = browser.pages.requests_made

    def _execute_in_time(
        self, browser: SeleniumBrowser, execute: Execute, command: str, params: Message | None
    ) -> Message:
        """chromedriver has timeouts of its own for scripts and, if the test sets one, for pages. They fail the test."""
        if command == Command.SET_TIMEOUTS and params and "pageLoad" in params:
            self._has_own_timeout = True
        if command == Command.W3C_EXECUTE_SCRIPT_ASYNC or self._has_own_timeout:
            return browser.execute(execute, command, params)
        with self._watcher.deadline.for_a_command():
            return browser.execute(execute, command, params)

    def _tell_the_observer(self, command: str, params: Message, answer: object) -> None:
        observer = self._watcher.observer
        if not self._watcher.job["hosting"]:
            plain_answer = json.dumps(answer, default=lambda element: "element")
            observer.answered(f"{command} {_detail(params)} {params.get('value')}", plain_answer)
        if not observer.keeps_commands or command == Command.QUIT:
            return
        if command in FINDS:
            observer.looked_up(str(params.get("using")), str(params.get("value")), found=bool(answer))
        else:
            observer.commanded(command, _detail(params), answer)


def _is_a_query(command: str, params: Message) -> bool:
    return command in QUERIES or bool(atom_of(command, params)) or only_reads(command, params)


def _may_read_paint(command: str, params: Message) -> bool:
    """Says whether the command could tell an element's colour or shadow."""
    if command == Command.GET_ELEMENT_VALUE_OF_CSS_PROPERTY:
        return params["propertyName"] not in ("display", "opacity", "visibility")
    if command in SCRIPTS:
        return not atom_of(command, params)
    return command in (Command.SCREENSHOT, Command.ELEMENT_SCREENSHOT)


def _detail(params: Message) -> str:
    script = str(params.get("script", ""))  # in the timeouts it is a number
    if script.startswith("/* "):  # one of Selenium's own, which begin with their name
        return " ".join([script.split()[1], *(argument for argument in params["args"] if isinstance(argument, str))])
    return " ".join(str(params[name]) for name in TRACED_PARAMETERS if name in params)
