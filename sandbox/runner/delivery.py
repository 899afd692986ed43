"""Hands the page instrumented files in place of the originals, which stay untouched on disk."""

import base64
import hashlib
from concurrent.futures import Future
from urllib.parse import unquote, urlsplit

from .devtools import DevTools, Message
from .protocol import Replacement


def deliver(devtools: DevTools, replacements: list[Replacement]) -> None:
    """Intercepts on the browser's own session, so that new tabs and frames are covered too."""

    def on_response(paused: Message, _session: str) -> None:
        body = devtools.send("Fetch.getResponseBody", requestId=paused["requestId"])
        body.add_done_callback(lambda answer: respond(paused, answer))

    def respond(paused: Message, body: Future[Message]) -> None:
        replacement = None if body.exception() else _find(replacements, paused["request"]["url"], body.result())
        if replacement is None:
            devtools.send("Fetch.continueRequest", requestId=paused["requestId"])
            return
        stale = ("content-length", "content-encoding")
        devtools.send(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=paused.get("responseStatusCode", 200),
            responseHeaders=[h for h in paused.get("responseHeaders", ()) if h["name"].lower() not in stale],
            body=replacement["base64"],
        )

    devtools.on("Fetch.requestPaused", on_response)
    patterns = [{"resourceType": kind, "requestStage": "Response"} for kind in ("Document", "Script")]
    devtools.call("Fetch.enable", patterns=patterns)


def _find(replacements: list[Replacement], url: str, body: Message) -> Replacement | None:
    content = base64.b64decode(body["body"]) if body["base64Encoded"] else body["body"].encode()
    sha256, path = hashlib.sha256(content).hexdigest(), unquote(urlsplit(url).path)
    alike = [replacement for replacement in replacements if replacement["sha256"] == sha256]
    return max(alike, key=lambda r: len(r["path"]) * path.endswith("/" + r["path"]), default=None)
