"""Stands between a browser and what it loads: instrumented files, recorded answers and the network stub."""

import base64
import hashlib
from concurrent.futures import Future
from urllib.parse import unquote, urlsplit

from ..protocol import FileReplacement, is_outside
from .conversation import ConversationRecorder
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
    """It works on the browser's own session, so it covers new tabs and frames too. Files on disk stay untouched."""

    def __init__(
        self,
        devtools: DevTools,
        replacements: list[FileReplacement],
        replay: NetworkReplay,
        served: Responses | None,
        streams: Streams,
        conversation: ConversationRecorder,
        *,
        stubs_network: bool,
    ) -> None:
        self._devtools = devtools
        self._replacements = replacements
        self._replay = replay
        self._served = served
        self._streams = streams
        self._conversation = conversation
        self._stubs_network = stubs_network
        if served:
            patterns = served.patterns
        else:
            kinds = {_resource_type(replacement) for replacement in replacements}
            patterns = [{"resourceType": kind, "requestStage": "Response"} for kind in kinds]
        if replay.records:
            patterns.append({"urlPattern": "http*", "requestStage": "Response"})
        if replay.replays or stubs_network:
            patterns.append({"urlPattern": "http*", "requestStage": "Request"})
        if patterns:
            devtools.on("Fetch.requestPaused", self._paused)
            devtools.call("Fetch.enable", patterns=patterns)

    def _paused(self, paused: Message, _session: str) -> None:
        request = paused["request"]
        if "responseStatusCode" in paused or "responseErrorReason" in paused or not request["url"].startswith("http"):
            if (self._may_edit(paused) or self._replay.wants(paused)) and not self._streams.is_stream(paused):
                body = self._devtools.send("Fetch.getResponseBody", requestId=paused["requestId"])
                self._streams.watch(paused, body)
                body.add_done_callback(lambda answer: self._answered(paused, answer))
            else:
                if self._streams.is_stream(paused):
                    self._conversation.note_gap()
                self._go_on(paused)
        elif recorded := self._replay.replay(request):
            self._fulfil(paused, recorded["status"], recorded["headers"], recorded["body"])
        elif self._stubs_network and paused["resourceType"] in DATA and is_outside(request["url"]):
            self._fulfil(paused, 200, STUB_HEADERS, STUB_BODY)
        else:
            self._go_on(paused)

    def _may_edit(self, paused: Message) -> bool:
        if self._served:
            return self._served.wants(paused)
        return bool(self._replacements) and paused["resourceType"] in CODE

    def _answered(self, paused: Message, answer: Future[Message]) -> None:
        content = _content_of(answer)
        if self._replay.wants(paused) and (not answer.exception() or paused["responseStatusCode"] in WITHOUT_BODY):
            self._replay.record(paused, content)
        status = paused.get("responseStatusCode", 200)
        if self._served:
            self._conversation.note_answer(paused, status, content)
        edited = None
        if not answer.exception() or status == 204:
            edited = self.edited(paused, status, content)
        if edited:
            self._deliver(paused, *edited)
        else:
            self._go_on(paused)

    def edited(self, paused: Message, status: int, content: bytes) -> tuple[int, bytes] | None:
        """Returns the status and the content that the page is to get, or None if it gets the response as it is."""
        edited = None
        if self._served and self._served.wants(paused):
            edited = self._served.pass_through(paused, status, content)
        if edited:
            status, content = edited
        replacement = self._replacement_of(content, paused["request"]["url"])
        if replacement:
            return status, base64.b64decode(replacement["base64"])
        return edited

    def _replacement_of(self, content: bytes, url: str) -> FileReplacement | None:
        """Returns the content's replacement. If several files have it, the path that best fits the URL decides."""
        sha256 = hashlib.sha256(content).hexdigest()
        path = unquote(urlsplit(url).path)
        alike = [replacement for replacement in self._replacements if replacement["sha256"] == sha256]
        fitting = [replacement for replacement in alike if path.endswith("/" + replacement["path"])]
        if fitting:
            return max(fitting, key=lambda replacement: len(replacement["path"]))
        return alike[0] if alike else None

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

        def go_on_if_refused(answer: Future[Message]) -> None:
            if answer.exception():
                self._go_on(paused)

        answer.add_done_callback(go_on_if_refused)


def _resource_type(replacement: FileReplacement) -> str:
    return "Document" if ".htm" in replacement["path"].lower() else "Script"


def _content_of(answer: Future[Message]) -> bytes:
    """Returns the body in an answer to `Fetch.getResponseBody`. It is empty if the browser refused."""
    if answer.exception():
        return b""
    body: str = answer.result()["body"]
    if answer.result()["base64Encoded"]:
        return base64.b64decode(body)
    return body.encode()
