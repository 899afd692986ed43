"""Reaches the warm tab's own document over DevTools. It tracks when that is at rest, and queries its elements."""

import re
from typing import Any

from ...browser.devtools import DevTools, Message
from ...browser.pages import page_script

# chromedriver names an element by its frame, document and node, so either side can use what the other found.
ELEMENT_ID = re.compile(r"f\.(\w+)\.d\.(\w+)\.e\.(\d+)")
SECONDS_TO_START_LOADING = 0.1
OFF_THE_PAGE = {"x": -1, "y": -1}
NODES_BY_ID = {"serialization": "deep", "maxDepth": 1, "additionalParameters": {"maxNodeDepth": 0}}


class Tab:
    def __init__(self, devtools: DevTools, session: str) -> None:
        self._devtools = devtools
        self._session = session
        self.document = ("", "")
        self._objects: dict[str | None, str | None] = {}
        self._frames_leaving: set[str] = set()
        self._frames_loading: set[str] = set()
        self._was_interrupted = False
        self.url = "about:blank"
        self.dialog: Message | None = None
        self.mouse = OFF_THE_PAGE
        self.is_retired = False
        """The page is an earlier run's; see `sandbox/browser/page/retire.js`."""
        for event, handler in {
            "frameRequestedNavigation": lambda params, _: self._frames_leaving.add(params["frameId"]),
            "frameScheduledNavigation": lambda params, _: self._frames_leaving.add(params["frameId"]),
            "frameStartedLoading": self._note_loading,
            "frameStoppedLoading": lambda params, _: self._frames_loading.discard(params["frameId"]),
            "frameDetached": lambda params, _: self._frames_loading.discard(params["frameId"]),
            "frameNavigated": self._note_document,
            "javascriptDialogOpening": lambda params, session: setattr(self, "dialog", params | {"session": session}),
            "javascriptDialogClosed": lambda *_: setattr(self, "dialog", None),
        }.items():
            devtools.on(f"Page.{event}", handler)

    @property
    def is_at_rest(self) -> bool:
        return not (self._frames_leaving or self._frames_loading or self.dialog)

    def note_rest(self) -> None:
        """chromedriver has waited for the page, so a navigation that has not begun by now never will."""
        self._devtools.catch_up()
        self._frames_leaving.clear()

    def open(self, url: str) -> str | None:
        """Returns once the page has loaded, or has opened a dialog. Returns the error if it cannot be loaded."""
        # As a typed address, that of a retired page would reload it, and keep how far it was scrolled.
        kind = "auto_toplevel" if self.is_retired else "typed"
        self.is_retired = False
        answer = self._devtools.send("Page.navigate", self._session, url=url, transitionType=kind)
        self._devtools.wait_until(lambda: answer.done() or self.dialog)
        if not answer.done() or answer.exception():
            return "the page was not loaded"
        self._devtools.wait_until(lambda: not self._frames_loading or self.dialog)
        error: str | None = answer.result().get("errorText")
        return error

    def wait_for_loading(self, seconds: float | None = None) -> None:
        """Waits for a page that is on its way, as chromedriver would before any command.

        One that was asked for may never start to load, and only chromedriver can tell. So that gets little time.
        """
        self._devtools.wait_until(lambda: not self._frames_leaving or self.dialog, SECONDS_TO_START_LOADING)
        self._devtools.wait_until(lambda: self.document[0] not in self._frames_loading or self.dialog, seconds)
        if self._was_interrupted and self.is_at_rest:  # `hashchange` comes a task after its navigation has ended
            self.wait_a_task()

    def close_dialog(self, *, accept: bool) -> None:
        """Returns once the script behind it has gone on, to its end or to the next dialog."""
        closing = self.dialog or {}
        self._devtools.call("Page.handleJavaScriptDialog", closing.get("session", ""), accept=accept)
        self._devtools.wait_until(lambda: self.dialog is not closing)
        self.wait_a_task()

    def wait_a_task(self, *, after_a_frame: bool = False) -> None:
        """A form is submitted in a task of its own, and the navigation must be heard of before the next command."""
        wait = "__e2eval.nextFrame()" if after_a_frame else "__e2eval.nextTask()"
        answer = self.ask("Runtime.evaluate", expression=wait, awaitPromise=True)
        self._was_interrupted = answer is None

    def wait_two_frames(self) -> None:
        self.ask("Runtime.evaluate", expression=page_script("two_frames"), awaitPromise=True)

    def send(self, method: str, **params: object) -> None:
        self._devtools.send(method, self._session, **params)

    def ask(self, method: str, **params: object) -> Message | None:
        """Returns the answer, or None if the browser refuses or a dialog or a navigation comes between."""
        answer = self._devtools.send(method, self._session, **params)
        self._devtools.wait_until(lambda: answer.done() or not self.is_at_rest)
        if answer.done() and not answer.exception() and self.is_at_rest:
            return answer.result()
        return None

    def value(self, element: str | None, function: str, *arguments: object) -> Any:
        """Returns what the function gives with that element as `this`. No element stands for the document."""
        return self._call(element, function, arguments, returnByValue=True).get("value")

    def elements(self, element: str | None, function: str, *arguments: object) -> list[str] | None:
        """Calls a function that gives an element or a list of them, and returns their ids."""
        result = self._call(element, function, arguments, serializationOptions=NODES_BY_ID)
        found = result.get("deepSerializedValue", {})
        if found.get("type") == "node":
            self._objects[self._id_of(found)] = result["objectId"]
            return [self._id_of(found)]
        if found.get("type") == "array":
            return [self._id_of(node) for node in found["value"]]
        return None

    def outcome(self, function: str, arguments: list[Message | None], seconds: float) -> Message | None:
        """Returns what an asynchronous function gives, nothing if it opens a dialog, or None if it cannot be called.

        Raises TimeoutError after that many seconds, and DevToolsError if the document goes first.
        """
        document = self.object_of(None)
        if not document:
            return None
        call = {"objectId": document, "functionDeclaration": function, "arguments": arguments}
        answer = self._devtools.send(
            "Runtime.callFunctionOn", self._session, **call, awaitPromise=True, returnByValue=True
        )
        self._devtools.wait_until(lambda: answer.done() or self.dialog, seconds)
        if self.dialog:
            return {}
        if not answer.done():
            raise TimeoutError
        found: Message | None = answer.result()["result"].get("value")
        return found

    def _id_of(self, node: Message) -> str:
        return "f.{}.d.{}.e.{}".format(*self.document, node["value"]["backendNodeId"])

    def _call(self, element: str | None, function: str, arguments: tuple[object, ...], **options: object) -> Message:
        target = self.object_of(element)
        if not target:
            return {}
        values = [{"value": argument} for argument in arguments]
        answer = self.ask(
            "Runtime.callFunctionOn", objectId=target, functionDeclaration=function, arguments=values, **options
        )
        if not answer or "exceptionDetails" in answer:
            return {}
        result: Message = answer["result"]
        return result

    def object_of(self, element: str | None) -> str | None:
        """Returns the element's DevTools object id, or None for an element of another document."""
        parts = ELEMENT_ID.fullmatch(element or "")
        if element is None and None not in self._objects and all(self.document):
            answer = self.ask("Runtime.evaluate", expression="document")
            self._objects[None] = answer["result"]["objectId"] if answer else None
        elif parts and parts.group(1, 2) == self.document and element not in self._objects:
            answer = self.ask("DOM.resolveNode", backendNodeId=int(parts[3]))
            self._objects[element] = answer["object"]["objectId"] if answer else None
        return self._objects.get(element)

    def _note_loading(self, params: Message, _session: str) -> None:
        self._frames_loading.add(params["frameId"])
        self._frames_leaving.discard(params["frameId"])

    def _note_document(self, params: Message, _session: str) -> None:
        frame = params["frame"]
        if "parentId" not in frame:
            self.document = (frame["id"], frame["loaderId"])
            self._objects = {}
            self.url = frame["url"]
