"""Tells the sleeper when Selenium is waiting, and does the implicit wait in chromedriver's place, on our clock."""

import time
from collections.abc import Callable
from typing import Any

from selenium.common.exceptions import ElementNotInteractableException, NoSuchElementException
from selenium.webdriver.remote.command import Command
from selenium.webdriver.support.wait import WebDriverWait

from ...browser.conversation import ConversationRecorder
from ...browser.devtools import Message
from ...browser.sleeping import Sleeper
from .browser import Execute
from .shortcuts import FINDS

CHROMEDRIVERS_PAUSE = 0.05
WAIT_TO_INTERACT = (Command.CLEAR_ELEMENT, Command.CLICK_ELEMENT, Command.SEND_KEYS_TO_ELEMENT)


def announce_explicit_waits(sleeper: Sleeper, conversation: ConversationRecorder) -> None:
    def announced(real: Callable[..., Any]) -> Callable[..., Any]:
        def wait_for(wait: Any, method: Callable[[Any], Any], *args: Any, **kwargs: Any) -> Any:
            with sleeper.waiting(float(wait._timeout)):
                return real(wait, conversation.condition()(method), *args, **kwargs)

        return wait_for

    for name in ("until", "until_not"):
        setattr(WebDriverWait, name, announced(getattr(WebDriverWait, name)))


class ImplicitWait:
    """There is one for each session, in which chromedriver's own implicit wait stays at zero."""

    def __init__(self, sleeper: Sleeper) -> None:
        self._sleeper = sleeper
        self._milliseconds: int | None = None

    @property
    def is_set(self) -> bool:
        return bool(self._milliseconds)

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        if command == Command.SET_TIMEOUTS and params and is_a_timeout(params.get("implicit")):
            self._milliseconds = params["implicit"]
            return execute(command, params | {"implicit": 0})
        if self._milliseconds and command in (*FINDS, *WAIT_TO_INTERACT):
            return self._retry(execute, command, params, self._milliseconds / 1000)
        response = execute(command, params)
        if command == Command.GET_TIMEOUTS and self._milliseconds:
            response["value"]["implicit"] = self._milliseconds
        return response

    def _retry(self, execute: Execute, command: str, params: Message | None, seconds: float) -> Message:
        ends_at = self._sleeper.now() + seconds
        with self._sleeper.waiting(seconds):
            while True:
                is_last_try = self._sleeper.now() >= ends_at
                try:
                    response = execute(command, params)
                    if is_last_try or command not in FINDS or response["value"]:
                        return response
                except (NoSuchElementException, ElementNotInteractableException):
                    if is_last_try:
                        raise
                time.sleep(CHROMEDRIVERS_PAUSE)
                self._sleeper.before_query(command)


def is_a_timeout(value: object) -> bool:
    return isinstance(value, int) and value >= 0
