"""Tracks the pages and frames of one browser, and puts our scripts into them before their own."""

import json
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..system.python_clock import real_monotonic
from .devtools import DevTools, DevToolsError, Message

PAGE_FOLDER = Path(__file__).with_name("page")
BINDING = "__e2evalReport"
ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
# Chrome holds a new service worker for us even if we do not ask for those, so we must let it go.
WORKERS = ("worker", "service_worker")
# A stream or a video never ends, and an image changes nothing that we observe.
AWAITED_REQUESTS = ("Document", "Fetch", "Script", "XHR")
SECONDS_TO_COMPILE = 0.5


@cache
def page_script(name: str) -> str:
    return (PAGE_FOLDER / f"{name}.js").read_text(encoding="utf-8")


class Pages:
    def __init__(self, devtools: DevTools, scripts: list[str], settings: Callable[[], Message], last: str) -> None:
        """`settings` gives what a document that starts now should be told; see `page/base.js`. `last` is more code."""
        self._devtools = devtools
        self._settings = settings
        # A blank tab's window can outlive its document, and have our scripts already.
        # In a mere block, each of their functions would become a global of the page's.
        code = "\n".join(map(page_script, ["base", *scripts]))
        self._source = "if (!globalThis.__e2eval) {\n(() => {\n" + code + "})();\n" + last + "}"
        self._tabs: dict[str, int] = {}
        self._tabs_opened = 0
        self._documents: dict[tuple[str, int], None] = {}
        self._start_scripts: dict[str, Future[Message]] = {}
        self._dialogs: set[str] = set()
        self._loading: dict[str, str] = {}
        self._awaited: dict[str, str] = {}
        self._between_documents: set[str] = set()
        """These frames have begun to load, and their new document has not started yet."""
        self._scripts: set[str] = set()
        self._last_script_at = -math.inf
        self._on_tab: list[Callable[[str], None]] = []
        self._on_service_worker: list[Callable[[str, str], None]] = []
        self.may_cache = False
        """A script in the cache is not intercepted, so it must be one that this job has delivered."""
        self.documents_opened = 0
        self.requests_made = 0
        self.requests_for_scripts = 0
        """A script may be waiting for these, as it is not for a background image or a font."""
        self.puts_off_settings = False
        """While this is true, new documents get new settings only after `send_settings`."""
        self.has_missed_settings = False
        """A document has started with settings that were out of date."""
        self._are_settings_due = False
        self._shown: str | None = None
        self.has_a_service_worker = False
        """Such a worker has a clock of its own, and may tell a page something at any time."""
        for event, handler in {
            "Target.attachedToTarget": self._attached,
            "Target.detachedFromTarget": lambda params, _: self._forget(params["sessionId"]),
            "Runtime.executionContextCreated": self._document_started,
            "Runtime.executionContextDestroyed": self._document_ended,
            "Runtime.executionContextsCleared": lambda _, session: self._forget_documents(session),
            "Page.javascriptDialogOpening": lambda _, session: self._dialogs.add(session),
            "Page.javascriptDialogClosed": lambda _, session: self._dialogs.discard(session),
            "Page.frameStartedLoading": self._frame_started,
            "Page.frameStoppedLoading": self._frame_stopped,
            "Page.frameDetached": self._frame_stopped,
            "Network.requestWillBeSent": self._request_started,
            "Network.loadingFinished": self._request_ended,
            "Network.loadingFailed": self._request_ended,
        }.items():
            devtools.on(event, handler)

    def attach(self) -> None:
        """From now on, each tab and frame waits for our scripts before it runs its own."""
        self._devtools.call("Target.setAutoAttach", **ATTACH, filter=[{"type": "page"}])

    def restart(self) -> None:
        """Goes on as if the browser had just started, with one blank page."""
        self.documents_opened = 1
        self.has_missed_settings = False
        self._are_settings_due = True
        self.send_settings()

    @property
    def is_one_document(self) -> bool:
        return len(self._documents) == 1

    @contextmanager
    def showing(self, facts: str | None) -> Iterator[None]:
        """Meanwhile, the one document is known to have these facts and to await no answer, and is not asked."""
        self._shown = facts
        try:
            yield
        finally:
            self._shown = None

    def snapshots(self) -> list[tuple[int, str]] | None:
        """Returns each document's facts in JSON, as `evaluate` does."""
        if self._shown is not None:
            return [(tab, self._shown) for tab in self._tabs.values()]
        return self.evaluate("__e2eval.snapshot()")

    def wait_for_a_tab(self) -> None:
        """Returns once the browser has a tab, and our scripts are in place in every tab."""
        self._devtools.wait_until(lambda: self._tabs_opened and all(s.done() for s in self._start_scripts.values()))

    def on_report(self, handler: Callable[[str, Any], None]) -> None:
        """The handler hears each `report(kind, value)` of the page scripts."""
        self._devtools.on("Runtime.bindingCalled", lambda params, _: handler(*json.loads(params["payload"])))

    def on_tab(self, handler: Callable[[str], None]) -> None:
        """The handler gets the session of each tab and foreign frame, before any script of its own runs."""
        self._on_tab.append(handler)

    def on_service_worker(self, handler: Callable[[str, str], None]) -> None:
        """The handler gets the session and the target id of each service worker, before its own script runs."""
        self._on_service_worker.append(handler)

    @property
    def sessions(self) -> list[str]:
        return list(self._tabs)

    def wait_for(self, answer: Future[Message]) -> Message | None:
        """Returns the answer, or None if the browser refuses or a dialog holds the page still."""
        self._devtools.wait_until(lambda: answer.done() or self._dialogs)
        return answer.result() if answer.done() and not answer.exception() else None

    def screenshot(self, tab: int | None = None, **options: object) -> str | None:
        """Returns a picture of that tab or else the newest, as a JPEG in base64."""
        tab = tab or max(self._tabs.values(), default=None)
        session = next((session for session, number in self._tabs.items() if number == tab), "")
        answer = self.wait_for(
            self._devtools.send("Page.captureScreenshot", session, format="jpeg", quality=70, **options)
        )
        return answer["data"] if answer else None

    def dismiss_dialogs(self) -> None:
        self._devtools.catch_up()
        for session in list(self._dialogs):
            with suppress(DevToolsError):
                self._devtools.call("Page.handleJavaScriptDialog", session, accept=False)

    @property
    def loading(self) -> bool:
        return bool(self._loading)

    @property
    def may_be_compiling(self) -> bool:
        """Chrome compiles a script in the background once it has come, and nothing in the page shows that."""
        return real_monotonic() - self._last_script_at < SECONDS_TO_COMPILE

    @property
    def has_requests_in_flight(self) -> bool:
        return bool(self._awaited)

    def awaits_answers(self) -> bool:
        """Says whether a request is in flight, or the answer to a request or an input is not yet in the page."""
        if self._shown is not None:
            return False
        made = self.requests_made
        was_waiting = self._is_waiting
        documents = self.evaluate("__e2eval.awaitsAnswers?.() || __e2eval.clock?.isAnsweringInput()")
        if documents is None:  # nothing moves behind a dialog
            return False
        return was_waiting or self._is_waiting or made != self.requests_made or any(busy for _, busy in documents)

    @property
    def _is_waiting(self) -> bool:
        return self.has_requests_in_flight or any(frame in self._loading for frame in list(self._between_documents))

    def wait_until_loaded(self, seconds: float) -> None:
        self._devtools.wait_until(lambda: not self._loading, seconds)

    def evaluate(self, expression: str) -> list[tuple[int, Any]] | None:
        """Returns the value in each document with its tab's number, or None while a dialog holds the page still."""
        if self._dialogs:
            self._devtools.catch_up()  # the test may have closed it just now
            if self._dialogs:
                return None
        options = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        answers = {
            (session, context): self._devtools.send("Runtime.evaluate", session, contextId=context, **options)
            for session, context in list(self._documents)
        }
        self._devtools.wait_until(
            lambda: self._dialogs or all(answer.done() or key not in self._documents for key, answer in answers.items())
        )
        if self._dialogs:
            return None
        return [
            (self._tabs.get(session, 0), answer.result()["result"]["value"])
            for (session, _), answer in answers.items()
            if answer.done() and not answer.exception() and "value" in answer.result()["result"]
        ]

    def tell(self, expression: str) -> None:
        """Runs the expression in each document, as `evaluate` does, but does not wait."""
        if self._dialogs:
            return
        for session, context in list(self._documents):
            self._devtools.send("Runtime.evaluate", session, contextId=context, expression=expression)

    def renew_settings(self) -> None:
        """Documents that start from now on get the settings as they are now."""
        self._are_settings_due = True
        if not self.puts_off_settings:
            self.send_settings()

    def send_settings(self) -> None:
        if self._are_settings_due:
            self._are_settings_due = False
            for session in list(self._tabs):
                self._renew_settings(session)

    def _renew_settings(self, session: str) -> None:
        source = f"__e2eval.start({json.dumps(self._settings())})"
        outdated = self._start_scripts.get(session)
        self._start_scripts[session] = self._devtools.send(
            "Page.addScriptToEvaluateOnNewDocument", session, source=source, runImmediately=outdated is None
        )

        def remove(added: Future[Message]) -> None:
            if not added.exception():
                self._devtools.send("Page.removeScriptToEvaluateOnNewDocument", session, **added.result())

        if outdated:
            outdated.add_done_callback(remove)

    def _attached(self, params: Message, parent: str) -> None:
        session = params["sessionId"]
        send = self._devtools.send
        if not parent:
            self._tabs_opened += 1
        self._tabs[session] = self._tabs.get(parent, self._tabs_opened)
        send("Page.enable", session)
        send("Runtime.enable", session)
        send("Runtime.addBinding", session, name=BINDING)
        send("Network.enable", session, maxTotalBufferSize=0)
        if not self.may_cache:
            send("Network.setCacheDisabled", session, cacheDisabled=True)
        send("Target.setAutoAttach", session, **ATTACH, filter=[{"type": kind} for kind in ("iframe", *WORKERS)])
        if params["targetInfo"]["type"] in WORKERS:
            del self._tabs[session]
        else:
            send("Page.addScriptToEvaluateOnNewDocument", session, source=self._source, runImmediately=True)
            self._renew_settings(session)
            for handler in self._on_tab:
                handler(session)
        if params["targetInfo"]["type"] == "service_worker":
            self.has_a_service_worker = True
            for prepare in self._on_service_worker:
                prepare(session, params["targetInfo"]["targetId"])
        send("Runtime.runIfWaitingForDebugger", session)

    def _frame_started(self, params: Message, session: str) -> None:
        self._loading[params["frameId"]] = session
        self._between_documents.add(params["frameId"])

    def _frame_stopped(self, params: Message, _session: str) -> None:
        self._loading.pop(params["frameId"], None)

    def _document_started(self, params: Message, session: str) -> None:
        if params["context"].get("auxData", {}).get("isDefault") and session in self._tabs:
            self._between_documents.discard(params["context"]["auxData"].get("frameId"))
            self._documents[session, params["context"]["id"]] = None
            self.documents_opened += 1
            if self.puts_off_settings:
                self.has_missed_settings |= self._are_settings_due
                self._are_settings_due = True
            else:
                self._renew_settings(session)

    def _document_ended(self, params: Message, session: str) -> None:
        self._documents.pop((session, params["executionContextId"]), None)

    def _request_started(self, params: Message, session: str) -> None:
        if params.get("type") in AWAITED_REQUESTS:
            self._awaited[params["requestId"]] = session
        if params.get("type") == "Script":
            self._scripts.add(params["requestId"])
        if params.get("type") != "Document":  # these are followed by frame
            self._loading[params["requestId"]] = session
            self.requests_made += 1
            if params.get("type") in AWAITED_REQUESTS or params["initiator"]["type"] == "script":
                self.requests_for_scripts += 1

    def _request_ended(self, params: Message, _session: str) -> None:
        self._loading.pop(params["requestId"], None)
        self._awaited.pop(params["requestId"], None)
        if params["requestId"] in self._scripts:
            self._scripts.remove(params["requestId"])
            self._last_script_at = real_monotonic()

    def _forget_documents(self, session: str) -> None:
        self._documents = {key: None for key in self._documents if key[0] != session}
        # The requests of a page that is gone may never be said to end.
        self._awaited = {key: owner for key, owner in self._awaited.items() if owner != session}

    def _forget(self, session: str) -> None:
        self._forget_documents(session)
        self._loading = {key: owner for key, owner in self._loading.items() if owner != session}
        self._dialogs.discard(session)
        self._tabs.pop(session, None)
        self._start_scripts.pop(session, None)
