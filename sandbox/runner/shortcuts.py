"""Serves the commonest WebDriver commands over DevTools, at a tenth of chromedriver's cost.

Only the plain, successful case is served. Every error, and anything in doubt, is left to chromedriver, so
its semantics and messages hold. `tests/browser/test_shortcuts.py` holds the two to each other.
"""

import re
from typing import Any

from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.webelement import WebElement

from .browser import Execute
from .devtools import DevTools, Message
from .pages import page_script

FINDS = (Command.FIND_ELEMENT, Command.FIND_ELEMENTS, Command.FIND_CHILD_ELEMENT, Command.FIND_CHILD_ELEMENTS)
QUESTIONS = {Command.IS_ELEMENT_ENABLED: "isEnabled", Command.IS_ELEMENT_SELECTED: "isSelected"}
# Selenium asks these two with scripts of its own, which take an element and give a plain value.
SELENIUMS_SCRIPTS = ("/* isDisplayed */", "/* getAttribute */")
# After these, commands may be meant for another document than the tab's own.
LEAVE_THE_TAB = (Command.SWITCH_TO_FRAME, Command.SWITCH_TO_WINDOW, Command.CLOSE, Command.W3C_ACTIONS)
# chromedriver names an element by its frame, document and node, so either side can use what the other found.
ELEMENT_ID = re.compile(r"(f\.\w+\.d\.(\w+)\.e\.)(\d+)")


class Shortcuts:
    def __init__(self, devtools: DevTools, session: str) -> None:
        self._devtools, self._session = devtools, session
        self._loader = ""
        self._id_prefix: str | None = None
        self._driver: Any = None
        self._objects: dict[str | None, str | None] = {}
        self._in_the_tab = True
        self._unsettled = True
        for event in ("frameRequestedNavigation", "frameScheduledNavigation", "frameStartedLoading"):
            devtools.on(f"Page.{event}", self._unsettle)
        devtools.on("Page.javascriptDialogOpening", self._unsettle)
        devtools.on("Page.frameNavigated", self._note_document)

    def execute(self, execute: Execute, command: str, params: Message | None) -> Message:
        self._in_the_tab &= command not in LEAVE_THE_TAB
        if self._in_the_tab and not self._unsettled and (served := self._serve(command, params or {})):
            return {"value": served[0]}
        response = execute(command, params)
        if command == Command.FIND_ELEMENT:
            self._settle(response["value"])
        return response

    def _settle(self, found: WebElement) -> None:
        """chromedriver waits for navigation and deals with dialogs before it finds, and shows us its ids."""
        self._devtools.catch_up()
        parts = ELEMENT_ID.fullmatch(found.id)
        if parts and parts[2] == self._loader:
            self._id_prefix, self._driver, self._unsettled = parts[1], found.parent, False

    def _serve(self, command: str, params: Message) -> list[Any] | None:
        """The command's value, alone in a list; or None to leave it to chromedriver."""
        if command in FINDS:
            found = self._find(params, wants_all=command.endswith("s"))
            return [found if command.endswith("s") else found[0]] if found else None
        if command in QUESTIONS:
            answer = self._value(params["id"], _helper(QUESTIONS[command]))
            return None if answer is None else [answer]
        if command == Command.CLICK_ELEMENT:
            return [None] if self._click(params["id"]) else None
        if command == Command.W3C_EXECUTE_SCRIPT and params["script"].startswith(SELENIUMS_SCRIPTS):
            element, *rest = params["args"]
            script = f"function () {{ {params['script']} }}"
            wrapped = f"function (...rest) {{ return this.isConnected ? [({script})(this, ...rest)] : null }}"
            return list(self._value(element.id, wrapped, *rest) or ())
        return None

    def _find(self, params: Message, *, wants_all: bool) -> list[WebElement]:
        shallow = {"serialization": "deep", "maxDepth": 1, "additionalParameters": {"maxNodeDepth": 0}}
        arguments = params["using"], params["value"], wants_all
        result = self._call(params.get("id"), _helper("find"), arguments, serializationOptions=shallow)
        nodes = result.get("deepSerializedValue", {}).get("value")
        return [self._driver.create_web_element(f"{self._id_prefix}{n['value']['backendNodeId']}") for n in nodes or ()]

    def _click(self, element: str) -> bool:
        point = self._value(element, _helper("clickPoint"))
        if point is None:
            return False
        left = {"button": "left", "clickCount": 1}
        self._devtools.send("Input.dispatchMouseEvent", self._session, type="mouseMoved", **point)
        self._devtools.send("Input.dispatchMouseEvent", self._session, type="mousePressed", **left, **point)
        self._ask("Input.dispatchMouseEvent", type="mouseReleased", **left, **point)
        # A form is submitted in a task of its own, and the navigation must be heard of before the next command.
        self._ask("Runtime.evaluate", expression="__e2eval.nextTask()", awaitPromise=True)
        return True

    def _value(self, element: str, function: str, *arguments: object) -> Any:
        return self._call(element, function, arguments, returnByValue=True).get("value")

    def _call(self, element: str | None, function: str, arguments: tuple[object, ...], **options: object) -> Message:
        target = self._object(element)
        values = [{"value": argument} for argument in arguments]
        answer = target and self._ask(
            "Runtime.callFunctionOn", objectId=target, functionDeclaration=function, arguments=values, **options
        )
        return answer["result"] if answer and "exceptionDetails" not in answer else {}

    def _object(self, element: str | None) -> str | None:
        """None for an element of another document. No element stands for the document itself."""
        parts = ELEMENT_ID.fullmatch(element or "")
        if element is None and None not in self._objects:
            answer = self._ask("Runtime.evaluate", expression="document")
            self._objects[None] = answer["result"]["objectId"] if answer else None
        elif parts and parts[1] == self._id_prefix and element not in self._objects:
            answer = self._ask("DOM.resolveNode", backendNodeId=int(parts[3]))
            self._objects[element] = answer["object"]["objectId"] if answer else None
        return self._objects.get(element)

    def _ask(self, method: str, **params: object) -> Message | None:
        """None if the browser refuses, or a dialog or a navigation comes between."""
        answer = self._devtools.send(method, self._session, **params)
        self._devtools.wait_until(lambda: answer.done() or self._unsettled)
        return answer.result() if answer.done() and not answer.exception() and not self._unsettled else None

    def _unsettle(self, _params: Message, _session: str) -> None:
        self._unsettled = True

    def _note_document(self, params: Message, _session: str) -> None:
        if "parentId" not in params["frame"]:
            self._loader, self._objects, self._unsettled = params["frame"]["loaderId"], {}, True


def _helper(name: str) -> str:
    return f"function () {{ return (\n{page_script('shortcuts')}).{name}.apply(this, arguments) }}"
