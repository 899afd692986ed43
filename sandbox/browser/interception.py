"""Stands between a browser and what it loads: instrumented files, recorded answers and the network stub."""

import base64
import hashlib
from concurrent.futures import Future
from urllib.parse import unquote, urlsplit

from ..protocol import FileReplacement, is_outside
from .devtools import DevTools, Message
from .network_replay import NetworkReplay
from .responses import Responses
from .streams import DATA, Streams, header

CODE = ("Document", "Script")
WITHOUT_BODY = (204, *range(300, 400))
# They describe the original's bytes, or demand the hashes that we take out.
STALE_HEADERS = ("content-length", "content-encoding", "integrity-policy")
STUB_BODY = base64.b64encode(b"{}").decode()
STUB_HEADERS = [
    ("Content-Type", "application/json"),
    *((f"Access-Control-Allow-{what}", "*") for what in ("Origin", "Methods", "Headers")),
]


class Interception:
    """On the browser's own session, so that new tabs and frames are covered too. Files on disk stay untouched."""

    def __init__(
        self,
        devtools: DevTools,
        replacements: list[FileReplacement],
        replay: NetworkReplay,
        served: Responses | None,
        streams: Streams,
        *,
        stubs_network: bool,
    ) -> None:
        self._devtools, self._replacements, self._replay = devtools, replacements, replay
        self._served, self._streams, self._stubs_network = served, streams, stubs_network
        kinds = {"Document" if ".htm" in replacement["path"].lower() else "Script" for replacement in replacements}
        patterns = served.patterns if served else [{"resourceType": kind, "requestStage": "Response"} for kind in kinds]
        patterns += [{"urlPattern": "http*", "requestStage": "Response"}] * replay.records
        patterns += [{"urlPattern": "http*", "requestStage": "Request"}] * (replay.replays or stubs_network)
        if patterns:
            devtools.on("Fetch.requestPaused", self._paused)
            devtools.call("Fetch.enable", patterns=patterns)

    def _paused(self, paused: Message, _session: str) -> None:
        request = paused["request"]
        if "responseStatusCode" in paused or "responseErrorReason" in paused or not request["url"].startswith("http"):
            may_edit = (
                self._served.wants(paused) if self._served else self._replacements and paused["resourceType"] in CODE
            )
            if (may_edit or self._replay.wants(paused)) and not self._streams.is_stream(paused):
                body = self._devtools.send("Fetch.getResponseBody", requestId=paused["requestId"])
                self._streams.watch(paused, body)
                body.add_done_callback(lambda answer: self._answered(paused, answer))
            else:
                self._go_on(paused)
        elif recorded := self._replay.replay(request):
            self._fulfil(paused, recorded["status"], recorded["headers"], recorded["body"])
        elif self._stubs_network and paused["resourceType"] in DATA and is_outside(request["url"]):
            self._fulfil(paused, 200, STUB_HEADERS, STUB_BODY)
        else:
            self._go_on(paused)

    def _answered(self, paused: Message, answer: Future[Message]) -> None:
        body: Message = {"body": "", "base64Encoded": False} if answer.exception() else answer.result()
        content = base64.b64decode(body["body"]) if body["base64Encoded"] else body["body"].encode()
        if self._replay.wants(paused) and (not answer.exception() or paused["responseStatusCode"] in WITHOUT_BODY):
            self._replay.record(paused, content)
        status, edited = paused.get("responseStatusCode", 200), None
        if self._served and self._served.wants(paused) and (not answer.exception() or status == 204):
            edited = self._served.pass_through(paused, status, content)
        if edited:
            status, content = edited
        replacement = self._replacement_of(content, paused["request"]["url"])
        if replacement:
            self._deliver(paused, status, base64.b64decode(replacement["base64"]))
        elif edited:
            self._deliver(paused, status, content)
        else:
            self._go_on(paused)

    def _replacement_of(self, content: bytes, url: str) -> FileReplacement | None:
        """Of files with the same content, the one whose path fits the address best."""
        sha256, path = hashlib.sha256(content).hexdigest(), unquote(urlsplit(url).path)
        alike = [replacement for replacement in self._replacements if replacement["sha256"] == sha256]
        fitting = [replacement for replacement in alike if path.endswith("/" + replacement["path"])]
        if fitting:
            return max(fitting, key=lambda replacement: len(replacement["path"]))
        return next(iter(alike), None)

    def _deliver(self, paused: Message, status: int, content: bytes) -> None:
        """Hands over that content in place of the response, which otherwise stays as it was."""
        given = paused.get("responseHeaders", ())
        headers = [(each["name"], each["value"]) for each in given if each["name"].lower() not in STALE_HEADERS]
        if header(paused, "content-length"):
            headers.append(("Content-Length", str(len(content))))
        phrase = ""
        if status == paused.get("responseStatusCode"):
            phrase = paused.get("responseStatusText", "")
        self._fulfil(paused, status, headers, base64.b64encode(content).decode(), phrase)

    def _go_on(self, paused: Message) -> None:
        self._devtools.send("Fetch.continueRequest", requestId=paused["requestId"])

    def _fulfil(
        self, paused: Message, status: int, headers: list[tuple[str, str]], body: str, phrase: str = ""
    ) -> None:
        """With no phrase, the status gets its usual one."""
        listed = [{"name": name, "value": value} for name, value in headers]
        response = {"responseCode": status, "responseHeaders": listed, "body": body}
        if phrase:
            response["responsePhrase"] = phrase
        answer = self._devtools.send("Fetch.fulfillRequest", requestId=paused["requestId"], **response)
        answer.add_done_callback(lambda _: self._go_on(paused) if answer.exception() else None)
