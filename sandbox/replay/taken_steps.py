"""Decides when the page may look ahead in a run, and holds the results of its steps until the test asks for them."""

from collections import deque
from collections.abc import Container
from contextlib import AbstractContextManager

from ..browser.watcher import Watcher
from .elements import Elements
from .kept_browser import KeptBrowser
from .look_ahead import Conditions, LookAhead, Result
from .messages import Announcement, LookAheadError, Request
from .tree import Node


class TakenSteps:
    def __init__(
        self, watcher: Watcher, browser: KeptBrowser, elements: Elements, left_out: Container[Request]
    ) -> None:
        self._left_out = left_out
        self._watcher = watcher
        self._browser = browser
        self._elements = elements
        self._page: LookAhead | None = None
        self._results: deque[tuple[Node, Result]] = deque()
        self._facts = ""
        self._follows_real_input = False

    def result_of(self, node: Node) -> Result | None:
        """Returns None if the request is to be performed in the ordinary way."""
        begins_a_step = isinstance(node.request, Announcement) and node.request.name == "before_step"
        if not (self._results or begins_a_step):
            self._take(node)
        if not self._results:
            if self._follows_real_input:
                self._follows_real_input = False
                self._browser.tab.page.wait_a_task(after_a_frame=True)
            return None
        expected, result = self._results.popleft()
        if expected is not node:
            raise LookAheadError("The page has taken a step that the test does not ask for.")
        self._follows_real_input = "aim" in result or "focusToType" in result
        return result

    def showing(self, node: Node, result: Result) -> AbstractContextManager[None]:
        """Meanwhile, an observer sees the page as it was at that step."""
        if result.get("isUsual"):
            return self._browser.tab.pages.showing(node.usual_facts)
        self._facts = result.get("facts", self._facts)
        if self._watcher.job["watch"]["probes"]["active"] is None:
            node.usual_facts = self._facts
        return self._browser.tab.pages.showing(self._facts)

    def fetch_element_ids(self) -> None:
        """A command that takes the ordinary way needs them. Behind a dialog they cannot be had."""
        if self._page and self._elements.lack_ids and self._browser.tab.page.is_at_rest:
            self._elements.give_ids(self._page.first_element, self._page.element_ids())

    def _take(self, node: Node) -> None:
        page = self._page_that_may_look_ahead()
        if page is None:
            return
        conditions = Conditions(
            follows_an_action=self._watcher.sleeper.has_acted,
            follows_real_input=self._follows_real_input,
            waits_implicitly=self._browser.waits_implicitly,
            has_reached_the_mutant=self._watcher.observer.has_heard_a_probe,
        )
        heard = self._heard()
        self._results += page.take(node, conditions, self._left_out)
        if len(self._results) > 1 and heard != self._heard():
            raise LookAheadError("The page made a request or a call between two steps.")

    def _page_that_may_look_ahead(self) -> LookAhead | None:
        """An element must have one number, so none may come from elsewhere."""
        tab = self._browser.tab
        if not tab.shows_one_plain_page or self._watcher.sleeper.owed:
            return None
        if self._page is None or self._page.document != tab.page.document:
            if self._elements.has_any_of(tab.page.document):
                return None
            self._page = LookAhead(tab.page, self._elements.count)
        return self._page if self._page.next_element == self._elements.count else None

    def _heard(self) -> tuple[int, int]:
        """What is heard while the page looks ahead cannot be put down to one step, and gets no real time."""
        return self._watcher.observer.events_heard, self._browser.tab.pages.requests_for_scripts
