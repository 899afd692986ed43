"""A chromedriver session that starts with the first command to need it. Many tests never send one."""

import os
from typing import NoReturn

from selenium.webdriver import ChromeOptions
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.webdriver import WebDriver

from .browser import Execute
from .devtools import DevTools, Message

TOO_LATE = 75
"""The exit status of a job that has to be run again, with its sessions started at once."""


class DeferredSession:
    def __init__(self, devtools: DevTools, driver: WebDriver, options: ChromeOptions, capabilities: Message) -> None:
        """Call it before the driver's own `__init__`. `capabilities` are those that an earlier session was given."""
        self._devtools, self._driver, self._options = devtools, driver, options
        self.has_started = False
        devtools.on("Page.javascriptDialogOpening", self._note_dialog)
        vars(driver)["start_session"] = lambda _: vars(driver).update(session_id="deferred", caps=capabilities)

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        if not self.has_started:
            if command == Command.GET_LOG:  # it would lack what earlier pages logged
                start_over()
            self._devtools.call("Browser.getVersion")  # chromedriver would wait a minute for a browser that is gone
            self._driver.session_id = None
            request = {"capabilities": {"alwaysMatch": self._options.to_capabilities()}}
            self._driver.session_id = execute(Command.NEW_SESSION, request)["value"]["sessionId"]
            self.has_started = True
        return execute(command, params)

    def _note_dialog(self, _params: Message, _session: str) -> None:
        """chromedriver cannot attach to a page that a dialog holds still."""
        if not self.has_started:
            start_over()


def start_over() -> NoReturn:
    os._exit(TOO_LATE)
