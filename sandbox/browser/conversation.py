"""Notes what a served application was asked and what it answered, so that a hurried run can be checked against it."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from ..protocol import ConversationData
from .activity import Activity
from .devtools import Message
from .sleeping import Sleeper

RECORDED = ("Document", "Fetch", "XHR")
UNRECORDED = ("EventSource", "Ping")
# Tokens, generated ids, dates and times differ from run to run whatever the server holds.
CHANGING = re.compile(rb"[\w+=.-]{20,}|\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?|\d\d:\d\d:\d\d(?:\.\d+)?|\d{10,}(?:\.\d+)?")
# A build of instrumented sources gives its files other names.
BUILT_FILE = re.compile(rb"[.-][\w-]{8,19}(?=\.(?:m?js|css)\b)")
# By these audit events a test reaches its server, or its data, other than through the browser.
CONTACTS = {"http.client.send", "os.system", "socket.connect", "sqlite3.connect", "subprocess.Popen"}
# Within a wait, these show that it is waiting for more than the page. Python has no event for the last, so we raise it.
FILE_READS = {"open", "os.listdir", "os.scandir", "os.stat"}


class ConversationRecorder:
    def __init__(self, sleeper: Sleeper, activity: Activity, portable: Callable[[str], str]) -> None:
        self._sleeper = sleeper
        self._activity = activity
        self._portable = portable
        self._exchanges: list[str] = []
        self._is_whole = True
        self._is_in_a_command = False
        self._is_in_a_condition = False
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

    @contextmanager
    def condition(self) -> Iterator[None]:
        """Meanwhile the test checks what it is waiting for."""
        real_stat = os.stat

        def stat(*args: Any, **kwargs: Any) -> os.stat_result:
            self._audit("os.stat", args)
            return real_stat(*args, **kwargs)

        before = self._is_in_a_condition
        self._is_in_a_condition = True
        try:
            with patch("os.stat", stat):
                yield
        finally:
            self._is_in_a_condition = before

    def note_answer(self, paused: Message, status: int, content: bytes) -> None:
        """The content is the server's own, before any mutant has edited it."""
        if paused["resourceType"] not in RECORDED:
            return
        request = paused["request"]
        headers = sorted(request["headers"].items())
        asked = self._portable(f"{request['method']} {request['url']} {headers} {request.get('postData')} {status}")
        answered = self._portable(content.decode("latin-1"))
        said = CHANGING.sub(_masked, BUILT_FILE.sub(b"", f"{asked} {answered}".encode(errors="replace")))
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
        return ConversationData(
            exchanges=list(self._exchanges),
            is_whole=self._is_whole,
            skipped=self._sleeper.skipped,
            slept=round(self._sleeper.skipped - self._sleeper.paused, 3),
        )

    def _audit(self, event: str, _arguments: object) -> None:
        is_a_contact = event in CONTACTS or (self._is_in_a_condition and event in FILE_READS)
        if is_a_contact and not self._is_in_a_command and self._activity.is_in_the_test:
            self.note_contact()
            if event == "sqlite3.connect":  # it can be read at any time from now on
                self.note_gap()


def _masked(found: re.Match[bytes]) -> bytes:
    """A long word with no digit in it is no token."""
    return b"*" if re.search(rb"\d", found[0]) else found[0]
