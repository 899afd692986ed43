"""A served application's own responses: a baseline keeps them, and later jobs edit them on their way."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from urllib.parse import urljoin, urlsplit

from .devtools import DevTools, Message
from .network import fetch
from .protocol import Job, Served, is_outside, request_name

KINDS = {"Document": "page", "Script": "script", "Fetch": "data", "XHR": "data"}
LARGEST_BODY = 10 * 2**20
MOST_KEPT = 200
# A changed script no longer has its hash, and the browser would refuse it.
INTEGRITY = re.compile(rb"""(<(?:script|link)\b[^>]*?)\sintegrity\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", re.I)
SOURCE_MAP = re.compile(rb"//[#@] sourceMappingURL=(\S+)\s*\Z")


class Responses:
    def __init__(self, job: Job, portable: Callable[[str], str], tell: Callable[[str, object], None]) -> None:
        assert job["hosting"]
        self._watch, self._portable, self._tell = job["watch"], portable, tell
        self._host = urlsplit(job["hosting"]["url"] or "").netloc
        self._keeps, self._edits = job["records"], "replacements" in self._watch
        self._kept: dict[tuple[str, str, bytes], None] = {}

    @property
    def patterns(self) -> list[Message]:
        return [{"resourceType": kind, "requestStage": "Response"} for kind in KINDS if self._keeps or self._edits]

    @property
    def kept(self) -> list[Served]:
        return [Served(kind=k, request=r, body=base64.b64encode(body).decode()) for k, r, body in list(self._kept)]

    def open_the_way(self, devtools: DevTools, session: str) -> None:
        if self._keeps or self._edits:  # a worker's own cache would answer unseen
            devtools.send("Network.setBypassServiceWorker", session, bypass=True)
        if self._edits:
            devtools.send("Page.setBypassCSP", session, enabled=True)

    def wants(self, paused: Message) -> bool:
        """No other host's response is touched: only for this one has the user agreed to bad data."""
        url, headers = paused["request"]["url"], paused.get("responseHeaders", ())
        is_stream = any(h["name"].lower() == "content-type" and "stream" in h["value"] for h in headers)
        is_own = not is_outside(url) or urlsplit(url).netloc == self._host
        return is_own and paused["resourceType"] in KINDS and not is_stream and (self._keeps or self._edits)

    def pass_through(self, paused: Message, status: int, content: bytes) -> tuple[int, bytes]:
        """The status and the content that the browser is to get."""
        request, kind = paused["request"], KINDS[paused["resourceType"]]
        name = request_name(request["method"], self._portable(request["url"]))
        if self._keeps:
            self._keep(kind, name, content, request["url"])
        if not self._edits:
            return status, content
        for mutant in self._watch.get("responses", ()):
            before = mutant["before"].encode("latin-1")
            if (name == mutant["request"] if mutant["request"] else kind == "page") and before in content:
                self._tell("reached", mutant["probe"])
                self._tell("infected", mutant["probe"])
                if mutant["probe"] == self._watch["probes"]["active"]:
                    status = mutant["status"] or status
                    content = content.replace(before, mutant["after"].encode("latin-1")) if before else b""
        return status, self._patched(content) if kind == "page" else content

    def _patched(self, page: bytes) -> bytes:
        for patch in self._watch.get("patches", ()):
            if (before := patch["before"].encode("latin-1")) in page:
                page = page.replace(before, patch["after"].encode("latin-1"))
                self._tell("delivered", patch["probes"])
        return INTEGRITY.sub(rb"\1", page)

    def _keep(self, kind: str, name: str, content: bytes, url: str) -> None:
        if len(content) > LARGEST_BODY or len(self._kept) >= MOST_KEPT or (kind, name, content) in self._kept:
            return
        self._kept[kind, name, content] = None
        if kind == "script" and (named := SOURCE_MAP.search(content)):
            address = urljoin(url, named[1].decode(errors="replace"))
            if address.startswith("data:") or urlsplit(address)[:2] == urlsplit(url)[:2]:
                with suppress(OSError, ValueError, HTTPException), fetch(address) as response:
                    self._kept["source_map", name, response.read(4 * LARGEST_BODY)] = None
