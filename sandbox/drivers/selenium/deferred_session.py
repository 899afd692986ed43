"""Starts a chromedriver session only at the first command that needs it. Many tests never send one.

chromedriver cannot attach to a page that a dialog holds still, so until then dialogs are answered here.
"""

import os
from typing import NoReturn

from selenium.common.exceptions import NoAlertPresentException, UnexpectedAlertPresentException
from selenium.webdriver import ChromeOptions
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.webdriver import WebDriver

from ...browser.devtools import DevTools, Message
from .browser import Execute
from .shortcuts import FINDS, QUESTIONS
from .tab import Tab
from .waits import is_a_timeout
from .warm import TOO_LATE

ON_DIALOGS = (Command.W3C_GET_ALERT_TEXT, Command.W3C_ACCEPT_ALERT, Command.W3C_DISMISS_ALERT)
DISMISS_DIALOGS = (
    *FINDS,
    *QUESTIONS,
    Command.CLEAR_ELEMENT,
    Command.CLICK_ELEMENT,
    Command.SEND_KEYS_TO_ELEMENT,
    Command.W3C_EXECUTE_SCRIPT,
)


class DeferredSession:
    def __init__(
        self, devtools: DevTools, tab: Tab, driver: WebDriver, options: ChromeOptions, capabilities: Message
    ) -> None:
        """Call it before the driver's own `__init__`. `capabilities` are those that an earlier session was given."""
        self._devtools = devtools
        self._tab = tab
        self._driver = driver
        self._options = options
        self.has_started = False
        self._is_starting = False
        self._timeouts: Message = {}
        devtools.on("Page.javascriptDialogOpening", self._start_over_if_starting)
        vars(driver)["start_session"] = lambda *_: vars(driver).update(session_id="deferred", caps=capabilities)

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        if self.has_started:
            return execute(command, params)
        if command == Command.SET_TIMEOUTS and params and all(map(is_a_timeout, params.values())):
            self._timeouts |= params
            return {"value": None}
        self._devtools.call("Browser.getVersion")  # it fails at once if the browser is gone, unlike chromedriver
        dialog = self._tab.dialog
        if dialog and dialog["type"] in ("alert", "confirm") and command in (*ON_DIALOGS, *DISMISS_DIALOGS):
            return {"value": self._answer(dialog["message"], command)}
        if self._tab.is_at_rest and command in ON_DIALOGS:
            raise NoAlertPresentException("no such alert")
        self._is_starting = True
        if self._tab.dialog or command == Command.GET_LOG:  # the log would lack what earlier pages said
            start_over()
        self._driver.session_id = None
        request = {"capabilities": {"alwaysMatch": self._options.to_capabilities()}}
        self._driver.session_id = execute(Command.NEW_SESSION, request)["value"]["sessionId"]
        if len(self._devtools.call("Target.getTargets", filter=[{"type": "page"}])["targetInfos"]) > 1:
            start_over()  # chromedriver cannot tell in which order the windows were opened
        self.has_started = True
        self._is_starting = False
        if self._timeouts:
            execute(Command.SET_TIMEOUTS, self._timeouts)
        return execute(command, params)

    def _start_over_if_starting(self, _params: Message, _session: str) -> None:
        if self._is_starting:
            start_over()

    def _answer(self, text: str, command: str) -> str | None:
        if command == Command.W3C_GET_ALERT_TEXT:
            return text
        self._tab.close_dialog(accept=command == Command.W3C_ACCEPT_ALERT)
        if command not in ON_DIALOGS:
            raise UnexpectedAlertPresentException(f"unexpected alert open: {{Alert text : {text}}}", alert_text=text)
        return None


def start_over() -> NoReturn:
    os._exit(TOO_LATE)
