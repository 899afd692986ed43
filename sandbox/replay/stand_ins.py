"""Replaces Selenium's Chrome and `time.sleep` in a detached test by what turns each call into a request."""

import json
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from selenium.webdriver import ChromeOptions
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.support import wait

from ..browser.devtools import Message
from ..drivers.selenium.driver import real_init, replace_methods
from ..drivers.selenium.options import attach_options, options_among
from ..drivers.selenium.warm import WarmAddresses
from ..drivers.selenium.warm_tab import BorrowedService
from ..protocol import Chrome
from ..system.python_clock import real_sleep
from .messages import Answer, BrowserCommand, QuitBrowser, Request, Sleep, StartBrowser

# A wait ends only once its time is past, so a command has to take some.
SECONDS_OF_A_REQUEST = 0.001


class StandIns:
    def __init__(self, ask: Callable[[Request], Answer], chrome: Chrome, warm: WarmAddresses) -> None:
        self._ask_for = ask
        self._service = BorrowedService(chrome["driver"], port=warm.driver_port)
        self._warm = warm
        self._now = 0.0
        """Selenium's waits go by this clock, which real time does not move."""
        self._wait_ends_at: float | None = None

    def install(self) -> None:
        replace_methods(start=self._start, end=self._quit, execute=self._execute)
        time.sleep = self._sleep  # type: ignore[assignment]
        vars(wait)["time"] = SimpleNamespace(sleep=self._sleep, monotonic=lambda: self._now)
        for name in ("until", "until_not"):
            setattr(wait.WebDriverWait, name, self._announced(getattr(wait.WebDriverWait, name)))

    def _ask(self, request: Request) -> Any:
        answer = self._ask_for(request)
        self._now += SECONDS_OF_A_REQUEST + answer.extra_seconds
        if answer.error:
            raise answer.error
        return json.loads(answer.text)

    def _start(self, driver: WebDriver, *args: Any, **kwargs: Any) -> None:
        self._ask(StartBrowser(options_among(*args, *kwargs.values())))
        session = {"session_id": "replayed", "caps": self._warm.capabilities}
        vars(driver)["start_session"] = lambda *_: vars(driver).update(session)
        real_init(driver, options=attach_options(self._warm.debugger, ChromeOptions()), service=self._service)

    def _quit(self, _driver: WebDriver) -> None:
        self._ask(QuitBrowser())

    def _execute(self, driver: Any, driver_command: str, params: Message | None = None) -> Message:
        value = self._ask(BrowserCommand(driver_command, json.dumps(driver._wrap_value(params))))
        return {"value": driver._unwrap_value(value)}

    def _sleep(self, seconds: float) -> None:
        if not seconds > 0:
            real_sleep(seconds)  # it raises what the real one would
            return
        left_to_wait = None
        if self._wait_ends_at is not None:
            left_to_wait = self._wait_ends_at - self._now
        self._ask(Sleep(seconds, left_to_wait))
        self._now += seconds

    def _announced(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def wait_for(waiter: Any, *args: Any, **kwargs: Any) -> Any:
            before = self._wait_ends_at
            self._wait_ends_at = self._now + float(waiter._timeout)
            try:
                return real(waiter, *args, **kwargs)
            finally:
                self._wait_ends_at = before

        return wait_for
