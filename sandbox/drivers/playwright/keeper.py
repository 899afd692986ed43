"""Keeps Playwright's Node.js process and its Chrome for all of a worker's jobs, as they cost a short test's time.

The keeper is a process that stands between them and each job's Playwright. It gives every job the answers that the
first got to `initialize` and `launch`, and closes the browser's contexts in place of the browser. After anything else
that could outlast a job, it starts both anew.
"""

import json
import os
import select
import socket
import subprocess
from contextlib import suppress
from io import RawIOBase
from itertools import count
from pathlib import Path
from typing import NoReturn

from ...browser.devtools import Message

SECONDS_TO_CLOSE = 5
# These leave nothing behind in the objects that are kept.
HARMLESS = {"addStackToTracingNoReply", "globToRegex", "newContext", "updateSubscription", "waitForEventInfo"}


def framed(message: Message) -> bytes:
    data = json.dumps(message).encode()
    return len(data).to_bytes(4, "little") + data


def read_message(stream: RawIOBase) -> Message:
    """Raises EOFError at the stream's end. The stream has no buffer, so that `select` tells the truth about it."""

    def read(size: int) -> bytes:
        parts = []
        while size:
            part = stream.read(size)
            if not part:
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    message: Message = json.loads(read(int.from_bytes(read(4), "little")))
    return message


class NodeProcess:
    def __init__(self, command: list[str], variables: dict[str, str]) -> None:
        self.started_as = command, variables
        self.process = subprocess.Popen(
            command, env=os.environ | variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self._input = self.process.stdin
        self.output: RawIOBase = self.process.stdout.raw  # type: ignore[attr-defined]
        self.is_clean = True
        self.browser: str | None = None
        self.contexts: set[str] = set()
        self.kept_objects = {""}
        self.answers: dict[tuple[str, str], list[Message]] = {}
        """For a request that is made only once, it maps the method and parameters to the events and the answer."""
        self._numbers = count(1)

    def send(self, message: Message) -> object:
        """Returns the id under which the answer will come. Each job numbers its requests anew."""
        number = next(self._numbers)
        own_id = f"kept@{number}" if isinstance(message.get("id"), str) else number
        self._input.write(framed(message | {"id": own_id}))
        self._input.flush()
        return own_id

    def receive(self) -> Message:
        message = read_message(self.output)
        method, guid = message.get("method"), message.get("guid")
        if method == "__create__" and guid == self.browser and message["params"]["type"] == "BrowserContext":
            self.contexts.add(message["params"]["guid"])
        elif method == "__dispose__":
            self.contexts.discard(guid or "")
            if guid in self.kept_objects:
                self.is_clean = False
        return message

    def stop(self) -> None:
        """Chrome ends when its pipe to this process closes."""
        self.process.kill()
        self.process.communicate()


class Session:
    """Serves one `sync_playwright()` or `async_playwright()` of a job."""

    def __init__(self, client: socket.socket, stream: RawIOBase, node: NodeProcess) -> None:
        self._client = client
        self._stream = stream
        self._node = node
        self._ids: dict[object, object] = {}
        self._model_request: Message = {}
        """Requests of our own take their form from it, which differs between versions."""

    def serve(self) -> None:
        """Returns when the job has gone, and its contexts are closed."""
        while True:
            ready, _, _ = select.select([self._stream, self._node.output], [], [])
            if self._node.output in ready:
                self._pass_on(self._node.receive())
            if self._stream in ready:
                try:
                    request = read_message(self._stream)
                except (EOFError, ConnectionError):
                    self._close_contexts()
                    return
                self._take(request)

    def _take(self, request: Message) -> None:
        node = self._node
        method = request.get("method", "")
        if "signal" in request:
            node.process.send_signal(request["signal"])
        elif method == "initialize" or request.pop("may_be_kept", False):
            self._model_request = request
            self._answer_as_before(request)
        elif method == "close" and request["guid"] == node.browser:
            self._close_contexts()
            for event in ("close", "__dispose__"):
                self._tell({"guid": node.browser, "method": event, "params": {}})
            self._tell({"id": request["id"]})
        else:
            if request["guid"] in node.kept_objects and method not in HARMLESS and not method.startswith("__"):
                node.is_clean = False
            self._ids[node.send(request)] = request["id"]

    def _answer_as_before(self, request: Message) -> None:
        node = self._node
        key = request["method"], json.dumps(request["params"], sort_keys=True)
        if key not in node.answers:
            if request["method"] == "launch" and node.browser:  # the other has the port
                node.kept_objects.remove(node.browser)
                self._ask(node.browser, "close")
                node.answers = {known: messages for known, messages in node.answers.items() if known[0] != "launch"}
            node.answers[key] = self._until_answered(node.send(request))
            created = [message["params"] for message in node.answers[key] if message.get("method") == "__create__"]
            node.kept_objects.update(made["guid"] for made in created)
            node.browser = next((made["guid"] for made in created if made["type"] == "Browser"), None)
        *events, answer = node.answers[key]
        if "error" in answer:
            node.is_clean = False
        for message in (*events, answer | {"id": request["id"]}):
            self._tell(message)

    def _close_contexts(self) -> None:
        for context in list(self._node.contexts):
            for message in self._ask(context, "close"):
                self._pass_on(message)

    def _ask(self, guid: str, method: str) -> list[Message]:
        request = self._model_request | {"guid": guid, "method": method, "params": {}}
        return self._until_answered(self._node.send(request), SECONDS_TO_CLOSE)

    def _until_answered(self, own_id: object, seconds: float | None = None) -> list[Message]:
        messages: list[Message] = []
        while not messages or messages[-1].get("id") != own_id:
            if not select.select([self._node.output], [], [], seconds)[0]:
                raise TimeoutError
            messages.append(self._node.receive())
        return messages

    def _pass_on(self, message: Message) -> None:
        if "id" not in message:
            self._tell(message)
        elif message["id"] in self._ids:
            self._tell(message | {"id": self._ids.pop(message["id"])})

    def _tell(self, message: Message) -> None:
        with suppress(ConnectionError):  # the job has ended
            self._client.sendall(framed(message))


def keep(listener: socket.socket, folder: Path) -> NoReturn:
    """A job's first message says how its Playwright would have started Node.js."""
    os.chdir(folder)
    node: NodeProcess | None = None
    while True:
        client, _ = listener.accept()
        with client, client.makefile("rb", buffering=0) as stream:
            try:
                start = read_message(stream)
                if node and (not node.is_clean or node.started_as != (start["command"], start["variables"])):
                    node.stop()
                    node = None
                node = node or NodeProcess(start["command"], start["variables"])
                Session(client, stream, node).serve()
            except (EOFError, OSError):
                if node:
                    node.is_clean = False
