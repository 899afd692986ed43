"""Holds our own DevTools connection. Unlike a WebDriver command, a message on it never dismisses a dialog."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from http.client import HTTPConnection
from itertools import count
from typing import Any

import websocket

Message = dict[str, Any]
Handler = Callable[[Message, str], object]
READER_THREAD = "e2eval-devtools"


class DevToolsError(Exception):
    """The browser refused a command, as it does when a page has just gone."""


class DisconnectedError(DevToolsError):
    pass


def socket_url(address: str) -> str:
    connection = HTTPConnection(address)
    connection.request("GET", "/json/version")
    return str(json.load(connection.getresponse())["webSocketDebuggerUrl"])


class DevTools:
    """Handlers run on the reader thread, in the browser's order, and so may `send` but never `call`."""

    def __init__(self, url: str) -> None:
        self._socket = websocket.create_connection(
            url, suppress_origin=True, skip_utf8_validation=True, http_no_proxy=["*"]
        )
        self._ids = count(1)
        self._waiting: dict[int, Future[Message]] = {}
        self._handlers: dict[str, list[Handler]] = defaultdict(list)
        self._changed = threading.Condition()
        self.connected = True
        threading.Thread(target=self._read, name=READER_THREAD, daemon=True).start()

    def on(self, event: str, handler: Handler) -> None:
        self._handlers[event].append(handler)

    def send(self, method: str, session: str = "", /, **params: object) -> Future[Message]:
        answer: Future[Message] = Future()
        with self._changed:
            if not self.connected:
                answer.set_exception(DisconnectedError())
                return answer
            number = next(self._ids)
            message = {"id": number, "method": method, "params": params}
            if session:
                message["sessionId"] = session
            self._waiting[number] = answer
        with suppress(OSError, websocket.WebSocketException):  # the reader finds out too, and fails the answer
            self._socket.send(json.dumps(message))
        return answer

    def call(self, method: str, session: str = "", /, **params: object) -> Message:
        return self.send(method, session, **params).result()

    def catch_up(self) -> None:
        """Returns once all that the browser has already said has been handled."""
        with suppress(DevToolsError):
            self.call("Browser.getVersion")

    def wait_until(self, condition: Callable[[], object], seconds: float | None = None) -> None:
        """Returns once the condition holds, the time is up or the browser is gone. It checks after each message."""
        with self._changed:
            self._changed.wait_for(lambda: condition() or not self.connected, seconds)

    def close(self) -> None:
        with suppress(OSError):
            self._socket.abort()

    def _read(self) -> None:
        try:
            with suppress(OSError, websocket.WebSocketException):
                while text := self._socket.recv():
                    with self._changed:
                        self._dispatch(json.loads(text))
                        self._changed.notify_all()
        finally:
            with self._changed:
                self.connected = False
                for answer in self._waiting.values():
                    answer.set_exception(DisconnectedError())
                self._changed.notify_all()

    def _dispatch(self, message: Message) -> None:
        if "method" in message:
            for handler in self._handlers[message["method"]]:
                handler(message["params"], message.get("sessionId", ""))
        elif "error" in message:
            self._waiting.pop(message["id"]).set_exception(DevToolsError(message["error"]["message"]))
        else:
            self._waiting.pop(message["id"]).set_result(message["result"])
