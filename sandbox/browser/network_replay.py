"""Records what other hosts answer, and answers in their place from an earlier recording."""

import base64
from collections import defaultdict, deque
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from ..protocol import ExchangeData, JobOrder, is_outside
from .credentials import exact_identity, kept_headers, request_identity
from .devtools import Message
from .streams import header

LARGEST_BODY = 20 * 2**20
MOST_RECORDED = 100 * 2**20


class NetworkReplay:
    def __init__(self, job: JobOrder, has_own_server: Callable[[], bool]) -> None:
        self.records = job["records"]
        self.recorded: list[ExchangeData] = []
        self._has_own_server = has_own_server
        self._responses = Path(job["responses"])
        self._own_hosts: set[str] = set()
        self._size = 0
        self._recording = job["recording"]
        self.rewind()

    def rewind(self) -> None:
        self._known: dict[tuple[str, ...], deque[ExchangeData]] = defaultdict(deque)
        for exchange in self._recording:
            self._known[exchange["method"], exchange["url"], exchange["sent"], exchange["exact"]].append(exchange)

    @property
    def replays(self) -> bool:
        return bool(self._known)

    def note_opened(self, url: str) -> None:
        """A host that the test itself opens serves the application, whose answers must be real."""
        self._own_hosts.add(urlsplit(url).netloc)

    def wants(self, paused: Message) -> bool:
        is_too_large = _is_too_large(paused)
        has_room = self.records and self._size < MOST_RECORDED and "responseStatusCode" in paused
        return has_room and not is_too_large and self._is_foreign(paused["request"]["url"])

    def record(self, paused: Message, content: bytes) -> None:
        method, url, sent, exact = _identity(paused["request"])
        headers = kept_headers([(each["name"], each["value"]) for each in paused.get("responseHeaders", ())])
        body = base64.b64encode(content).decode()
        self._size += len(content)
        self.recorded.append(
            ExchangeData(
                method=method,
                url=url,
                sent=sent,
                exact=exact,
                status=paused["responseStatusCode"],
                headers=headers,
                body=body,
            )
        )

    def replay(self, request: Message) -> ExchangeData | None:
        """Returns the recorded answer, with its body in base64.

        A request that is repeated gets the answers in turn, and then the last again.
        """
        identity = _identity(request)
        answers = self._known.get(identity) or self._known.get((*identity[:-1], ""))
        if not (answers and self._is_foreign(request["url"])):
            return None
        exchange = answers.popleft() if len(answers) > 1 else answers[0]
        try:
            return {**exchange, "body": base64.b64encode((self._responses / exchange["body"]).read_bytes()).decode()}
        except OSError:
            return None

    def _is_foreign(self, url: str) -> bool:
        is_own = urlsplit(url).netloc in self._own_hosts or (not is_outside(url) and self._has_own_server())
        return url.startswith("http") and not is_own


def _is_too_large(paused: Message) -> bool:
    """Media of no stated length may never end."""
    length = header(paused, "content-length")
    if length.isdigit():
        return int(length) > LARGEST_BODY
    return bool(paused["resourceType"] == "Media")


def _identity(request: Message) -> tuple[str, str, str, str]:
    sent = request["url"], request.get("postData", "")
    return request["method"], *request_identity(*sent), exact_identity(*sent)
