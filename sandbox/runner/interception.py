"""Stands between a browser and what it loads: instrumented files in place of the originals, and the network stub."""

import base64
import hashlib
from concurrent.futures import Future
from urllib.parse import unquote, urlsplit

from .devtools import DevTools, Message
from .protocol import Replacement, is_outside

CODE = ("Document", "Script")
DATA = ("Fetch", "XHR")
STUB_BODY = base64.b64encode(b"{}").decode()
STUB_HEADERS = [
    {"name": "Content-Type", "value": "application/json"},
    *({"name": f"Access-Control-Allow-{what}", "value": "*"} for what in ("Origin", "Methods", "Headers")),
]


class Interception:
    """On the browser's own session, so that new tabs and frames are covered too. Files on disk stay untouched."""

    def __init__(self, devtools: DevTools, replacements: list[Replacement], *, stubs_network: bool) -> None:
        self._devtools, self._replacements = devtools, replacements
        patterns = [{"resourceType": kind, "requestStage": "Response"} for kind in CODE if replacements]
        patterns += [{"resourceType": kind, "urlPattern": "http*"} for kind in DATA if stubs_network]
        if patterns:
            devtools.on("Fetch.requestPaused", self._paused)
            devtools.call("Fetch.enable", patterns=patterns)

    def _paused(self, paused: Message, _session: str) -> None:
        if paused["resourceType"] in CODE:
            body = self._devtools.send("Fetch.getResponseBody", requestId=paused["requestId"])
            body.add_done_callback(lambda answer: self._replace(paused, answer))
        elif is_outside(paused["request"]["url"]):
            self._fulfil(paused, 200, STUB_HEADERS, STUB_BODY)
        else:
            self._devtools.send("Fetch.continueRequest", requestId=paused["requestId"])

    def _replace(self, paused: Message, body: Future[Message]) -> None:
        replacement = None if body.exception() else self._find(paused["request"]["url"], body.result())
        if replacement is None:
            self._devtools.send("Fetch.continueRequest", requestId=paused["requestId"])
            return
        stale = ("content-length", "content-encoding")
        headers = [header for header in paused.get("responseHeaders", ()) if header["name"].lower() not in stale]
        self._fulfil(paused, paused.get("responseStatusCode", 200), headers, replacement["base64"])

    def _fulfil(self, paused: Message, status: int, headers: list[Message], body: str) -> None:
        self._devtools.send(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=status,
            responseHeaders=headers,
            body=body,
        )

    def _find(self, url: str, body: Message) -> Replacement | None:
        content = base64.b64decode(body["body"]) if body["base64Encoded"] else body["body"].encode()
        sha256, path = hashlib.sha256(content).hexdigest(), unquote(urlsplit(url).path)
        alike = [replacement for replacement in self._replacements if replacement["sha256"] == sha256]
        return max(alike, key=lambda r: len(r["path"]) * path.endswith("/" + r["path"]), default=None)
