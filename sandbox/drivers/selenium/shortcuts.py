"""Serves the commonest WebDriver commands over DevTools, at a tenth of chromedriver's cost.

Only plain cases are served. Anything in doubt is left to chromedriver, so its semantics and messages hold.
`tests/browser/test_shortcuts.py` holds the two to each other.
"""

import json
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from selenium.common.exceptions import NoSuchElementException, WebDriverException
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.webdriver import WebDriver

from ...browser.devtools import Message
from ...browser.pages import page_script
from .browser import Execute
from .keyboard import can_type, key_events
from .scripts import SCRIPTS, run_script
from .tab import Tab

FINDS = (Command.FIND_ELEMENT, Command.FIND_ELEMENTS, Command.FIND_CHILD_ELEMENT, Command.FIND_CHILD_ELEMENTS)
QUESTIONS = {
    Command.GET_ELEMENT_TAG_NAME: "tagName",
    Command.GET_ELEMENT_TEXT: "text",
    Command.IS_ELEMENT_ENABLED: "isEnabled",
    Command.IS_ELEMENT_SELECTED: "isSelected",
}
# Selenium answers these with scripts of its own, which take an element and give a plain value.
ATOMS = {
    name: (pkgutil.get_data("selenium.webdriver.remote", f"{name}.js") or b"").decode().rstrip().removesuffix(";")
    for name in ("isDisplayed", "getAttribute")
}
# Each names its helper, and the parameter that says what is asked.
NAMED_QUESTIONS = {
    Command.GET_ELEMENT_ATTRIBUTE: ("attribute", "name"),
    Command.GET_ELEMENT_PROPERTY: ("property", "name"),
    Command.GET_ELEMENT_VALUE_OF_CSS_PROPERTY: ("style", "propertyName"),
}
ABOUT_THE_DOCUMENT = {Command.GET_CURRENT_URL: "address", Command.GET_TITLE: "title"}
# These leave the page as it is.
QUERIES = (
    *FINDS,
    *QUESTIONS,
    *ABOUT_THE_DOCUMENT,
    *NAMED_QUESTIONS,
    Command.GET_ELEMENT_RECT,
    Command.GET_PAGE_SOURCE,
    Command.W3C_GET_ALERT_TEXT,
    Command.W3C_GET_WINDOW_HANDLES,
)
# After these, commands may be meant for another document than the tab's own.
END_THE_SHORTCUTS = (
    Command.CLOSE,
    Command.SWITCH_TO_FRAME,
    Command.SWITCH_TO_WINDOW,
    Command.W3C_ACTIONS,
)
USUAL_TIMEOUTS = {"pageLoad": 300.0, "script": 30.0}
# These are a download or an answer with no content, and an error status with no page of its own.
NO_ERRORS_TO_CHROMEDRIVER = (
    "net::ERR_ABORTED",
    "net::ERR_HTTP_RESPONSE_CODE_FAILURE",
    "net::ERR_INVALID_AUTH_CREDENTIALS",
)
HELPERS = f"(__e2eval.shortcuts ??= ({page_script('shortcuts')})({page_script('find')}, {', '.join(ATOMS.values())}))"

Served = list[Any] | None
"""It holds a command's value, alone in a list. None leaves the command to chromedriver."""


def atom_of(command: str, params: Message) -> str | None:
    script = params["script"] if command == Command.W3C_EXECUTE_SCRIPT else ""
    for name in ATOMS:
        if script.startswith(f"/* {name} */"):
            return name
    return None


class Question(NamedTuple):
    """This is the first thing that a command asks of the helpers in the page. No element stands for the document."""

    element: str | None
    helper: str
    arguments: tuple[object, ...] = ()


def question_of(command: str, params: Message) -> Question | None:
    element = params.get("id")
    if command in FINDS:
        return Question(element, "find", (params["using"], params["value"], command.endswith("s")))
    if command in ABOUT_THE_DOCUMENT:
        return Question(None, ABOUT_THE_DOCUMENT[command])
    if command in QUESTIONS:
        return Question(element, QUESTIONS[command])
    if command in NAMED_QUESTIONS:
        helper, parameter = NAMED_QUESTIONS[command]
        return Question(element, helper, (params[parameter],))
    if atom := atom_of(command, params):
        return Question(params["args"][0].id, atom, tuple(params["args"][1:]))
    if command == Command.CLICK_ELEMENT:
        return Question(element, "aim")
    if command == Command.CLEAR_ELEMENT:
        return Question(element, "canBeTypedInto")
    if command == Command.SEND_KEYS_TO_ELEMENT and can_type(params["text"]):
        return Question(element, "focusToType", (params["text"],))
    return None


class Shortcuts:
    def __init__(self, tab: Tab, driver: WebDriver, *, may_serve: bool) -> None:
        self._tab = tab
        self._driver = driver
        self._may_serve = may_serve
        self._helped_document: object = None
        self._timeouts = dict(USUAL_TIMEOUTS)
        self._given: Message = {}

    @contextmanager
    def given(self, answers: Message) -> Iterator[None]:
        """The page has called its helpers for the next command already. `answers` has each one's, by its name."""
        self._given = answers
        try:
            yield
        finally:
            self._given = {}

    @property
    def is_as_new(self) -> bool:
        """Says whether the session is still on the tab's own document, with its first timeouts."""
        return self._may_serve and self._timeouts.items() >= USUAL_TIMEOUTS.items()

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        if self._given:
            served = self._serve(command, params or {})
            assert served
            return {"value": served[0]}
        if command in END_THE_SHORTCUTS:
            self._may_serve = False
        if command == Command.SET_TIMEOUTS and params:
            self._timeouts |= {name: value / 1000 for name, value in params.items() if isinstance(value, int)}
        if self._may_serve and self._timeouts["pageLoad"] == USUAL_TIMEOUTS["pageLoad"]:
            self._tab.wait_for_loading()
        if self._may_serve and self._tab.is_at_rest:
            served = self._serve(command, params or {})
            if served:
                return {"value": served[0]}
            if command in SCRIPTS and params and self._tab.is_at_rest and not atom_of(command, params):
                return run_script(self._tab, execute, command, params, self._timeouts["script"])
        response = execute(command, params)
        if command in FINDS:
            self._tab.note_rest()
        return response

    def _serve(self, command: str, params: Message) -> Served:
        if command == Command.GET:
            return self._open(params["url"])
        question = question_of(command, params)
        if question is None or (command in ABOUT_THE_DOCUMENT and not self._tab.url.startswith(("file:", "http"))):
            return None
        if command in FINDS:
            return self._find(question.element, params["using"], params["value"], wants_all=command.endswith("s"))
        answer = self._ask(question.element, question.helper, *question.arguments)
        if not answer:
            return None
        if command == Command.CLICK_ELEMENT:
            return self._click(question.element, answer[0])
        if command == Command.CLEAR_ELEMENT:
            self._ask(question.element, "clear")
            return self._finish_action()
        if command == Command.SEND_KEYS_TO_ELEMENT:
            return self._type(params["text"])
        return answer

    def _open(self, url: str) -> Served:
        """Only a new document is opened here. A load that can time out is chromedriver's to report."""
        is_plain = url.startswith(("file:", "http://")) and "#" not in url
        if not is_plain or self._timeouts["pageLoad"] != USUAL_TIMEOUTS["pageLoad"]:
            return None
        error = self._tab.open(url)
        if error and url.startswith("file:"):
            return None
        if error and error not in NO_ERRORS_TO_CHROMEDRIVER:  # a second try would ask the server twice
            raise WebDriverException(f"unknown error: {error}")
        return [None]

    def _find(self, root: str | None, using: str, value: str, *, wants_all: bool) -> Served:
        if self._given:
            ids = self._given["find"]
        else:
            ids = self._tab.elements(root, self._helper("find"), using, value, wants_all)
        if ids is None:
            return None
        if not (ids or wants_all):
            locator = f'{{"method":"{using}","selector":"{value}"}}'
            raise NoSuchElementException(f"no such element: Unable to locate element: {locator}")
        found = [self._driver.create_web_element(element) for element in ids]
        return [found if wants_all else found[0]]

    def _click(self, element: str | None, point: Message | None) -> Served:
        if point is None:
            self._ask(element, "choose")
            return self._finish_action()
        self._tab.mouse = point
        left = {"button": "left", "clickCount": 1, **point}
        self._tab.send("Input.dispatchMouseEvent", type="mouseMoved", **point)
        self._tab.send("Input.dispatchMouseEvent", type="mousePressed", **left)
        self._tab.ask("Input.dispatchMouseEvent", type="mouseReleased", **left)
        return self._finish_action(is_real_input=True)

    def _type(self, text: str) -> Served:
        if self._given.get("hasInserted"):
            return [None]
        if self._are_keys_unheard(text):
            self._tab.ask("Input.insertText", text=text)
            return [None]
        *first, last = key_events(text)
        for event in first:
            self._tab.send("Input.dispatchKeyEvent", **event)
        self._tab.ask("Input.dispatchKeyEvent", **last)
        return self._finish_action(is_real_input=True)

    def _are_keys_unheard(self, text: str) -> bool:
        if self._given:
            return bool(self._given["areKeysUnheard"])
        question = f"({page_script('unheard_keys')})({json.dumps(text)}, getEventListeners)"
        answer = self._tab.ask("Runtime.evaluate", expression=question, includeCommandLineAPI=True)
        return bool(answer and answer["result"].get("value"))

    def _finish_action(self, *, is_real_input: bool = False) -> Served:
        if not self._given:
            self._tab.wait_a_task(after_a_frame=is_real_input)
        return [None]

    def _ask(self, element: str | None, helper: str, *arguments: object) -> Served:
        if self._given:
            return self._given.get(helper)
        served: Served = self._tab.value(element, self._helper(helper), *arguments)
        return served

    def _helper(self, name: str) -> str:
        """The helpers are long, so a document gets them once."""
        helpers = "__e2eval.shortcuts" if self._helped_document == self._tab.document else HELPERS
        self._helped_document = self._tab.document
        return f"function (...given) {{ return this.isConnected ? {helpers}.{name}(this, ...given) : null }}"
