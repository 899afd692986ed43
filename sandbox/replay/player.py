"""Performs the requests of one run in the warm browser, through the same code as a test's own calls go through.

In a hasty run, the page has often taken a request's step already. That code is then handed the result.
"""

import json
import math
import time
from collections import deque
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from selenium.common.exceptions import WebDriverException
from selenium.webdriver.remote.command import Command as Names

from ..browser.watcher import Watcher
from ..runners.base import Listener
from .elements import Elements, name_of
from .kept_browser import KeptBrowser
from .look_ahead import UNCHANGED, USUAL, LookAhead, needs_the_page
from .messages import Announcement, Answer, Command, DoubtError, HasteError, QuitBrowser, Sleep, StartBrowser
from .tree import Node

# Time that passes unasked is told in such steps, so that runs which differ by a little real time get equal answers.
GRAIN_SECONDS = 0.25
NAVIGATIONS = (Names.GET, Names.GO_BACK, Names.GO_FORWARD, Names.REFRESH)
NOT_TAKEN = object()


class Player:
    def __init__(self, watcher: Watcher, browser: KeptBrowser, listener: Listener, *, is_hasty: bool) -> None:
        self._watcher = watcher
        self._sleeper = watcher.sleeper
        self._browser = browser
        self._listener = listener
        self._is_hasty = is_hasty
        self._has_started = False
        self._elements = Elements()
        self._look_ahead: LookAhead | None = None
        self._taken: deque[tuple[Node, Any]] = deque()
        self._facts = ""
        self._has_acted_in_haste = False

    def perform(self, node: Node) -> Answer:
        ahead = self._sleeper.skipped + self._sleeper.owed
        if isinstance(node.request, Sleep):
            ahead += node.request.seconds
        answer = self._perform(node, self._result_of(node))
        if self._browser.is_open and self._browser.tab.pages.has_missed_settings:
            raise HasteError("A page was opened unannounced.")
        grains = math.floor((self._sleeper.skipped + self._sleeper.owed - ahead) / GRAIN_SECONDS)
        return Answer(answer.text, answer.error, max(0, grains) * GRAIN_SECONDS)

    def _perform(self, node: Node, result: Any) -> Answer:
        match request := node.request:
            case StartBrowser() if self._has_started:
                raise DoubtError("The test starts a second browser.")
            case StartBrowser():
                self._has_started = True
                self._browser.take_up(request.options, is_hasty=self._is_hasty)
            case Command():
                return self._execute(request, result)
            case Sleep() if self._browser.is_open:
                self._sleep(request, result)
            case QuitBrowser():
                with self._observed(node, result):
                    self._browser.put_away()
            case Announcement():
                with self._observed(node, result):
                    getattr(self._listener, request.name)(*request.arguments)
        return Answer()

    def _result_of(self, node: Node) -> Any:
        """Returns the result of the request's step, or else makes the page ready for the request."""
        request = node.request
        is_idle = isinstance(request, Announcement) and not needs_the_page(request)
        if is_idle or not self._browser.is_open:
            return NOT_TAKEN
        self._browser.prepare_for(request)
        begins_a_step = isinstance(request, Announcement) and request.name == "before_step"
        if not (self._taken or begins_a_step):
            self._take(node)
        if self._taken:
            expected, result = self._taken.popleft()
            if expected is not node:
                raise HasteError("The page has taken a step that the test does not ask for.")
            return result
        if self._has_acted_in_haste:
            self._has_acted_in_haste = False
            self._browser.tab.page.wait_a_task()
        return NOT_TAKEN

    def _take(self, node: Node) -> None:
        tab = self._browser.tab
        if not (self._is_hasty and tab.shows_one_plain_page) or self._sleeper.owed:
            return
        if self._look_ahead is None or self._look_ahead.document != tab.page.document:
            self._look_ahead = LookAhead(tab.page, self._elements.count)
        if self._look_ahead.next_element != self._elements.count:  # chromedriver has handed out others
            return
        # What is heard meanwhile cannot be put down to one step, and gets no real time.
        heard = self._watcher.observer.events_heard, tab.pages.requests_for_scripts
        self._taken += self._look_ahead.take(
            node, follows_an_action=self._sleeper.has_acted, tries_again=self._browser.waits_implicitly
        )
        if len(self._taken) > 1 and heard != (self._watcher.observer.events_heard, tab.pages.requests_for_scripts):
            raise HasteError("The page made a request or a call between two steps.")
        if self._taken:
            self._has_acted_in_haste = False

    def _observed(self, node: Node, result: Any) -> AbstractContextManager[None]:
        if result is NOT_TAKEN:
            return nullcontext()
        if result == USUAL:
            return self._browser.tab.pages.showing(node.usual_facts)
        if result != UNCHANGED:
            self._facts = result
        if self._watcher.job["watch"]["probes"]["active"] is None:
            node.usual_facts = self._facts
        return self._browser.tab.pages.showing(self._facts)

    def _sleep(self, request: Sleep, result: Any) -> None:
        seconds = request.seconds
        if result is not NOT_TAKEN:
            self._sleeper.note_sleep_in_the_page(result["skipped"] / 1000)
            seconds = result["left"] / 1000
        with nullcontext() if request.left_to_wait is None else self._sleeper.waiting(request.left_to_wait):
            if seconds:
                time.sleep(seconds)

    def _execute(self, command: Command, result: Any) -> Answer:
        if not self._browser.is_open:
            raise DoubtError("The test uses a browser that has quit.")
        if result is NOT_TAKEN:
            if self._look_ahead and self._elements.lack_ids and self._browser.tab.page.is_at_rest:
                self._elements.give_ids(self._look_ahead.first_element, self._look_ahead.element_ids())
            if command.name in NAVIGATIONS:
                self._browser.tab.pages.send_settings()
            return self._answer_to(command.name, self._elements.with_ids(command.params))
        if "find" in result:
            self._elements.note_found(result["find"])
            result = {"find": list(map(name_of, result["find"]))}
        self._has_acted_in_haste = "aim" in result or "focusToType" in result
        with self._browser.tab.shortcuts.given(result):
            return self._answer_to(command.name, command.params)

    def _answer_to(self, name: str, params: str) -> Answer:
        driver: Any = self._browser.driver
        try:
            response = driver.execute(name, driver._unwrap_value(json.loads(params)))
        except WebDriverException as error:
            return Answer(self._elements.with_numbers(f"{type(error).__name__}: {error.msg}"), error)
        return Answer(self._elements.with_numbers(json.dumps(driver._wrap_value(response["value"]))))
