"""Behind each `webdriver.Chrome()` stands a Chrome of its own, or the warm one's tab."""

from collections.abc import Callable

from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

from ...browser.devtools import Message
from ...browser.watched_browser import WatchedBrowser
from ...protocol import Report, env_error

Execute = Callable[[str, Message | None], Message]


class SeleniumBrowser(WatchedBrowser):
    def __init__(self, socket_url: str, service: Service) -> None:
        super().__init__(socket_url)
        self._service = service

    @property
    def has_session(self) -> bool:
        return True

    def trouble(self) -> Report | None:
        trouble = super().trouble()
        if trouble is None and self.has_session and not self._service.is_connectable():
            return env_error("browser", "chromedriver ended unexpectedly.")
        return trouble

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        if command == Command.CLOSE:
            self.may_end = True
        return execute(command, params)
