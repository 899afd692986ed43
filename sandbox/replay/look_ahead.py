"""Has the page take many of a test's steps in one message. `sandbox/browser/page/look_ahead.js` is the other half."""

import json
from collections.abc import Container
from types import SimpleNamespace
from typing import NamedTuple

from ..browser.devtools import Message
from ..browser.pages import page_script
from ..drivers.selenium.shortcuts import HELPERS, question_of
from ..drivers.selenium.tab import Tab
from .elements import NUMBERED_ELEMENT
from .messages import Announcement, Answer, BrowserCommand, LookAheadError, QuitBrowser, Request, Sleep
from .tree import Node

INSTALLED = "__e2eval.lookAhead"
INSTALL = (
    f"({INSTALLED} = (\n{page_script('look_ahead')})({HELPERS}, {page_script('unheard_keys')}, getEventListeners))"
)
MOST_STEPS = 200
# No answer of the page's equals this.
NOTHING_EXPECTED: Message = {}


Result = Message
"""This is what the page says of one step that it has taken."""


class Conditions(NamedTuple):
    follows_an_action: bool
    follows_real_input: bool
    waits_implicitly: bool
    has_reached_the_mutant: bool


class LookAhead:
    """There is one for each document."""

    def __init__(self, tab: Tab, first_element: int) -> None:
        """Elements with lower numbers are those of earlier documents."""
        self._tab = tab
        self.document = tab.document
        self.first_element = first_element
        self.next_element = first_element
        self._is_installed = False

    def take(self, first: Node, conditions: Conditions, left_out: Container[Request]) -> list[tuple[Node, Result]]:
        """Returns the nodes whose steps were taken, with their results."""
        planned = self._plan(first, left_out)
        if not planned:
            return []
        arguments = json.dumps([[step for _, step in planned], *conditions])
        answer = self._tab.ask(
            "Runtime.evaluate",
            expression=f"{INSTALLED if self._is_installed else INSTALL}.take(...{arguments})",
            includeCommandLineAPI=not self._is_installed,
            awaitPromise=True,
        )
        self._is_installed = True
        if answer is None or "exceptionDetails" in answer:
            raise LookAheadError("A dialog, a navigation or a change of focus came between two steps.")
        taken = list(zip((node for node, _ in planned), json.loads(answer["result"]["value"]), strict=False))
        for _, result in taken:
            if "find" in result:
                result["find"] = [self.first_element + number for number in result["find"]]
                self.next_element = max([self.next_element, *(number + 1 for number in result["find"])])
        return taken

    def element_ids(self) -> list[str]:
        """Returns chromedriver's ids of the elements that were found here, in the order of their numbers."""
        ids = self._tab.elements(None, f"() => {INSTALLED}.elements")
        if ids is None:
            raise LookAheadError("The elements that were found can no longer be reached.")
        return ids

    def _plan(self, first: Node, left_out: Container[Request]) -> list[tuple[Node, Message]]:
        planned = []
        for node, likely in first.outlook():
            request = node.request
            if not needs_the_page(request):
                continue
            step = self._step_of(node, likely)
            if step is None or (isinstance(request, BrowserCommand) and request in left_out):
                break
            planned.append((node, step))
            if isinstance(request, QuitBrowser) or len(planned) == MOST_STEPS or (likely and likely.extra_seconds):
                break
        return planned

    def _step_of(self, node: Node, likely: Answer | None) -> Message | None:
        match request := node.request:
            case Announcement() | QuitBrowser():
                return {"kind": "observe", "hasUsualFacts": node.usual_facts is not None}
            case Sleep():
                return {"kind": "sleep", "milliseconds": request.seconds * 1000}
            case BrowserCommand():
                return self._question(request, likely)
        return None

    def _question(self, command: BrowserCommand, likely: Answer | None) -> Message | None:
        question = question_of(command.name, json.loads(command.params, object_hook=_with_ids) or {})
        if question is None:
            return None
        element = None
        if question.element is not None:
            numbers = self._numbers_in(question.element)
            if not numbers or numbers[0] < 0:
                return None
            element = numbers[0]
        expected: object = NOTHING_EXPECTED
        if likely and question.helper == "find":
            expected = ",".join(map(str, self._numbers_in(likely.text)))
        elif likely and not likely.error:
            expected = json.loads(likely.text)
        return {
            "kind": "ask",
            "helper": question.helper,
            "element": element,
            "given": question.arguments,
            "expected": expected,
        }

    def _numbers_in(self, text: str) -> list[int]:
        return [int(number) - self.first_element for number in NUMBERED_ELEMENT.findall(text)]


def needs_the_page(request: Request) -> bool:
    """The page is observed after each step, and before an action."""
    if not isinstance(request, Announcement):
        return True
    if request.name == "before_step":
        return request.arguments[0]["type"] == "when"
    return request.name != "failed"


def _with_ids(value: Message) -> object:
    """An element in a command's parameters is asked only for its `id`."""
    if len(value) == 1 and next(iter(value)).startswith("element-"):
        return SimpleNamespace(id=next(iter(value.values())))
    return value
