"""Performs the requests of one run in the warm browser, through the same code as a test's own calls go through.

Where the page has looked ahead and taken a request's step already, that code is handed the result.
"""

import json
import math
import time
from contextlib import nullcontext
from typing import Any

from selenium.common.exceptions import WebDriverException
from selenium.webdriver.remote.command import Command

from ..browser.watcher import Watcher
from ..runners.base import Listener
from .elements import Elements, name_of
from .kept_browser import KeptBrowser
from .look_ahead import Result, needs_the_page
from .messages import (
    Announcement,
    Answer,
    BrowserCommand,
    DoubtError,
    LookAheadError,
    QuitBrowser,
    Request,
    Sleep,
    StartBrowser,
)
from .taken_steps import TakenSteps
from .tree import Node

# Time that passes unasked is told in such steps, so that runs which differ by a little real time get equal answers.
GRAIN_SECONDS = 0.25
ACTIONS = (Command.CLICK_ELEMENT, Command.SEND_KEYS_TO_ELEMENT)
NAVIGATIONS = (Command.GET, Command.GO_BACK, Command.GO_FORWARD, Command.REFRESH)


class Player:
    def __init__(
        self, watcher: Watcher, browser: KeptBrowser, listener: Listener, navigating: set[Request] | None
    ) -> None:
        """`navigating` has the commands that lead to another page. With None, the page never looks ahead."""
        self._sleeper = watcher.sleeper
        self._browser = browser
        self._listener = listener
        self._looks_ahead = navigating is not None
        self._navigating = navigating or set()
        self.last_action: Request | None = None
        self._has_started = False
        self._elements = Elements()
        self._taken = TakenSteps(watcher, browser, self._elements, self._navigating)

    def perform(self, node: Node) -> Answer:
        ahead = self._sleeper.skipped + self._sleeper.owed
        if isinstance(node.request, Sleep):
            ahead += node.request.seconds
        result = None
        if self._browser.is_open and needs_the_page(node.request):
            self._browser.prepare_for(node.request)
            if self._looks_ahead:
                result = self._taken.result_of(node)
        answer = self._perform(node, result)
        if self._browser.is_open and self._browser.tab.pages.has_missed_settings:
            raise LookAheadError("A page was opened unannounced.")
        grains = math.floor((self._sleeper.skipped + self._sleeper.owed - ahead) / GRAIN_SECONDS)
        return Answer(answer.text, answer.error, max(0, grains) * GRAIN_SECONDS)

    def _perform(self, node: Node, result: Result | None) -> Answer:
        match request := node.request:
            case StartBrowser() if self._has_started:
                raise DoubtError("The test starts a second browser.")
            case StartBrowser():
                self._has_started = True
                self._browser.take_up(request.options, looks_ahead=self._looks_ahead)
            case BrowserCommand() if not self._browser.is_open:
                raise DoubtError("The test uses a browser that has quit.")
            case BrowserCommand():
                if request.name in ACTIONS:
                    self.last_action = request
                return self._execute(request) if result is None else self._finish(request, result)
            case Sleep() if self._browser.is_open:
                self._sleep(request, result)
            case QuitBrowser() | Announcement():
                with nullcontext() if result is None else self._taken.showing(node, result):
                    self._tell(request)
        return Answer()

    def _tell(self, request: QuitBrowser | Announcement) -> None:
        if isinstance(request, QuitBrowser):
            self._browser.put_away()
        else:
            getattr(self._listener, request.name)(*request.arguments)

    def _sleep(self, request: Sleep, result: Result | None) -> None:
        seconds = request.seconds
        if result is not None:
            self._sleeper.note_sleep_in_the_page(result["skipped"] / 1000)
            seconds = result["left"] / 1000
        if seconds:
            with nullcontext() if request.left_to_wait is None else self._sleeper.waiting(request.left_to_wait):
                time.sleep(seconds)

    def _execute(self, command: BrowserCommand) -> Answer:
        self._taken.fetch_element_ids()
        if command.name in NAVIGATIONS or command in self._navigating:
            self._sleeper.before_action()  # it brings the settings up to date
            self._browser.tab.pages.send_settings()
        return self._answer_to(command.name, self._elements.with_ids(command.params))

    def _finish(self, command: BrowserCommand, result: Result) -> Answer:
        if "find" in result:
            self._elements.note_found(result["find"])
            result = {"find": list(map(name_of, result["find"]))}
        with self._browser.tab.shortcuts.given(result):
            return self._answer_to(command.name, command.params)

    def _answer_to(self, name: str, params: str) -> Answer:
        driver: Any = self._browser.driver
        try:
            response = driver.execute(name, driver._unwrap_value(json.loads(params)))
        except WebDriverException as error:
            return Answer(self._elements.with_numbers(f"{type(error).__name__}: {error.msg}"), error)
        return Answer(self._elements.with_numbers(json.dumps(driver._wrap_value(response["value"]))))
