"""Tells the answers that stay open from those that end.

Chrome gives a body only once it has ended, and the page gets nothing meanwhile. So a stream must be left alone. Where
its headers do not give it away, it is held once, and named in the report. The job is then run again without that.
"""

import re
from concurrent.futures import Future, wait
from urllib.parse import parse_qs, urlsplit

from ..protocol import request_name
from ..system.python_clock import real_monotonic
from .devtools import Message

DATA = ("Fetch", "XHR")
STREAM_TYPES = re.compile(r"(?<!octet-)stream|ndjson|jsonl|json-seq|x-mixed-replace")
# From the headers to the end of the body. An ordinary answer takes milliseconds, even on a busy machine.
PATIENCE_SECONDS = 1.0


class Streams:
    def __init__(self, known: list[str]) -> None:
        self._known = known
        self._found: set[str] = set()
        self._held: dict[Future[Message], tuple[str, float]] = {}

    @property
    def found(self) -> list[str]:
        """Names the streams that this job held back from its pages."""
        return sorted(self._found)

    def is_stream(self, paused: Message) -> bool:
        if STREAM_TYPES.search(media_type(paused)):
            return True
        return _may_stay_open(paused) and _name(paused) in self._known

    def watch(self, paused: Message, body: Future[Message]) -> None:
        """Notes that the response is held until its body has ended."""
        if _may_stay_open(paused):
            self._held[body] = _name(paused), real_monotonic() + PATIENCE_SECONDS
            body.add_done_callback(self._ended)

    def settle(self) -> None:
        """Call it before a browser quits: a test may have given up on a stream before our patience ran out."""
        for body, (name, deadline) in self._held.copy().items():
            wait([body], timeout=max(0, deadline - real_monotonic()))
            if not body.done():
                self._found.add(name)

    def _ended(self, body: Future[Message]) -> None:
        name, deadline = self._held.pop(body)
        if real_monotonic() > deadline:
            self._found.add(name)


def header(paused: Message, name: str) -> str:
    """Returns the response's header of that name, which is in lower case, or an empty text."""
    for found in paused.get("responseHeaders", ()):
        if found["name"].lower() == name:
            return str(found["value"])
    return ""


def media_type(paused: Message) -> str:
    return header(paused, "content-type").partition(";")[0].strip().lower()


def _may_stay_open(paused: Message) -> bool:
    return paused["resourceType"] in DATA and not header(paused, "content-length")


def _name(paused: Message) -> str:
    """A stream's address often differs each time, so its type names it, unless ordinary answers have that type too."""
    kind = media_type(paused)
    request = paused["request"]
    if "json" not in kind and "html" not in kind:
        return kind
    parameters = sorted(parse_qs(urlsplit(request["url"]).query, keep_blank_values=True))
    return f"{request_name(request['method'], request['url'])}?{'&'.join(parameters)}"
