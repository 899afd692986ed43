"""Notes what a served application was asked and what it answered, so that a hurried run can be checked against it."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..protocol import ConversationData
from .devtools import Message
from .sleeping import Sleeper

RECORDED = ("Document", "Fetch", "XHR")
UNRECORDED = ("EventSource", "Ping")
# Tokens, generated ids, dates and times differ from run to run whatever the server holds.
CHANGING = re.compile(rb"[\w+=.-]{20,}|\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?|\d\d:\d\d:\d\d(?:\.\d+)?|\d{10,}(?:\.\d+)?")
# By these audit events a test reaches its server, or its data, other than through the browser.
CONTACTS = {"http.client.send", "os.system", "socket.connect", "sqlite3.connect", "subprocess.Popen"}


class Conversation:
    def __init__(self, sleeper: Sleeper, portable: Callable[[str], str]) -> None:
        self._sleeper = sleeper
        self._portable = portable
        self._exchanges: list[str] = []
        self._is_whole = True
        self._is_in_a_command = False
        self._at_failure: ConversationData | None = None

    def watch_the_test(self) -> None:
        sys.addaudithook(self._audit)

    @contextmanager
    def browser_command(self) -> Iterator[None]:
        """A driver's own connections are no contact with the application."""
        before = self._is_in_a_command
        self._is_in_a_command = True
        try:
            yield
        finally:
            self._is_in_a_command = before

    def note_answer(self, paused: Message, status: int, content: bytes) -> None:
        """The content is the server's own, before any mutant has edited it."""
        if paused["resourceType"] not in RECORDED:
            return
        request = paused["request"]
        headers = sorted(request["headers"].items())
        asked = self._portable(f"{request['method']} {request['url']} {headers} {request.get('postData')} {status}")
        answered = self._portable(content.decode("latin-1"))
        said = CHANGING.sub(_masked, f"{asked} {answered}".encode(errors="replace"))
        self._exchanges.append(hashlib.sha256(said).hexdigest()[:12])

    def note_request(self, params: Message, _session: str) -> None:
        if params.get("type") in UNRECORDED:
            self.note_gap()

    def hear(self, kind: str, _value: object) -> None:
        if kind == "unrecorded":
            self.note_gap()

    def note_gap(self) -> None:
        """Something passes between the test and the application that is not noted."""
        self._is_whole = False

    def note_contact(self) -> None:
        """The test reaches the application without the browser. What it sets up beforehand shows in later answers."""
        self._sleeper.before_action()
        if self._exchanges:
            self.note_gap()

    def begin_step(self) -> None:
        """A suite may try a scenario again after it has failed."""
        self._at_failure = None

    def failed(self) -> None:
        """Whatever follows is tidying up."""
        if self._at_failure is None:
            if not self._sleeper.has_looked_since_skipping:  # it may have slept for a file or a database
                self.note_gap()
            self._at_failure = self.report()

    def report(self) -> ConversationData:
        if self._at_failure:
            return self._at_failure
        return {"exchanges": list(self._exchanges), "is_whole": self._is_whole, "skipped": self._sleeper.skipped}

    def _audit(self, event: str, _arguments: object) -> None:
        if event in CONTACTS and not self._is_in_a_command and self._sleeper.is_in_the_test:
            self.note_contact()
            if event == "sqlite3.connect":  # it can be read at any time from now on
                self.note_gap()


def _masked(found: re.Match[bytes]) -> bytes:
    """A long word with no digit in it is no token."""
    return b"*" if re.search(rb"\d", found[0]) else found[0]
