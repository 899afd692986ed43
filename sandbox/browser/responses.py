"""Handles a served application's own responses. A baseline keeps them, and later jobs edit them on their way."""

import base64
import json
import re
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from urllib.parse import urljoin, urlsplit

from ..protocol import JobOrder, ResponseMutant, ServedData, is_outside, request_name
from ..system.network import fetch
from .devtools import DevTools, Message
from .pages import page_script
from .streams import media_type

KINDS = {"Document": "page", "Script": "script", "Fetch": "data", "XHR": "data"}
KINDS_BY_TYPE = {"html": "page", "javascript": "script", "json": "data"}
LARGEST_BODY = 10 * 2**20
MOST_KEPT = 200
INTEGRITY = re.compile(rb"""(<(?:script|link)\b[^>]*?)\sintegrity\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", re.I)
IMPORT_MAP = re.compile(rb"""<script\b[^>]*\stype\s*=\s*["']?importmap\b.*?</script""", re.I | re.S)
MAPPED_INTEGRITY = re.compile(rb'"integrity"\s*:\s*\{[^}]*\}')
SOURCE_MAP = re.compile(rb"//[#@] sourceMappingURL=(\S+)\s*\Z")


class Responses:
    def __init__(self, job: JobOrder, portable: Callable[[str], str], tell: Callable[[str, object], None]) -> None:
        assert job["hosting"]
        self._watch = job["watch"]
        self._portable = portable
        self._tell = tell
        self._host = urlsplit(job["hosting"]["url"] or "").netloc
        self._keeps = job["records"]
        self._edits = "replacements" in self._watch
        self._kept: dict[tuple[str, str, bytes], None] = {}
        self._service_workers: set[str] = set()

    @property
    def patterns(self) -> list[Message]:
        if not (self._keeps or self._edits):
            return []
        return [{"resourceType": kind, "requestStage": "Response"} for kind in KINDS]

    @property
    def kept(self) -> list[ServedData]:
        return [
            ServedData(kind=kind, request=request, body=base64.b64encode(body).decode())
            for kind, request, body in list(self._kept)
        ]

    @property
    def scripts(self) -> list[str]:
        """Names the scripts of `sandbox/browser/page/` that every document needs."""
        return ["no_integrity"] if self._edits else []

    def bypass_content_policy(self, devtools: DevTools, session: str) -> None:
        if self._edits:
            devtools.send("Page.setBypassCSP", session, enabled=True)

    def prepare_service_worker(self, devtools: DevTools, session: str, target: str) -> None:
        """The worker stays in charge, since a page may need it. Mutants go into what it fetches and what it answers."""
        self._service_workers.add(target)
        if self._edits:
            replacements = {each["sha256"]: each["base64"] for each in self._watch["replacements"]}
            source = f"({page_script('service_worker')})({json.dumps(replacements)})"
            devtools.send("Runtime.evaluate", session, expression=source)

    def wants(self, paused: Message) -> bool:
        """No other host's response is touched: only for this one has the user agreed to bad data."""
        url = paused["request"]["url"]
        is_own = not is_outside(url) or urlsplit(url).netloc == self._host
        return is_own and self._kind(paused) is not None and (self._keeps or self._edits)

    def pass_through(self, paused: Message, status: int, content: bytes) -> tuple[int, bytes] | None:
        """Returns the status and the content that we are to deliver, or None to let the response go its own way.

        We deliver every response that any mutant would edit, whether or not that mutant is on. So a control differs
        from a mutant's run by the edit alone, and shows it if the delivery itself breaks a test.
        """
        request = paused["request"]
        kind = self._kind(paused)
        assert kind
        name = request_name(request["method"], self._portable(request["url"]))
        if self._keeps:
            self._keep(kind, name, content, request["url"])
        if not self._edits:
            return None
        mutants = [mutant for mutant in self._watch.get("responses", ()) if _applies(mutant, kind, name, content)]
        edited = content
        for mutant in mutants:
            self._tell("reached", mutant["probe"])
            self._tell("infected", mutant["probe"])
            if mutant["probe"] == self._watch["probes"]["active"]:
                status = mutant["status"] or status
                edited = _mutated(content, mutant)
        if kind == "page":
            edited = _without_hashes(self._patched(edited))
        if mutants or edited != content:
            return status, edited
        return None

    def _kind(self, paused: Message) -> str | None:
        """All that a service worker fetches looks like data to Chrome, so there the content's type decides."""
        if paused.get("frameId") not in self._service_workers:
            return KINDS.get(paused["resourceType"])
        for word, kind in KINDS_BY_TYPE.items():
            if word in media_type(paused):
                return kind
        return None

    def _patched(self, page: bytes) -> bytes:
        for patch in self._watch.get("patches", ()):
            before = patch["before"].encode("latin-1")
            if before in page:
                page = page.replace(before, patch["after"].encode("latin-1"))
                self._tell("delivered", patch["probes"])
        return page

    def _keep(self, kind: str, name: str, content: bytes, url: str) -> None:
        if len(content) > LARGEST_BODY or len(self._kept) >= MOST_KEPT or (kind, name, content) in self._kept:
            return
        self._kept[kind, name, content] = None
        if kind == "script":
            self._keep_source_map(name, content, url)

    def _keep_source_map(self, name: str, script: bytes, url: str) -> None:
        named = SOURCE_MAP.search(script)
        if not named:
            return
        address = urljoin(url, named[1].decode(errors="replace"))
        if address.startswith("data:") or urlsplit(address)[:2] == urlsplit(url)[:2]:
            with suppress(OSError, ValueError, HTTPException), fetch(address) as response:
                self._kept["source_map", name, response.read(4 * LARGEST_BODY)] = None


def _applies(mutant: ResponseMutant, kind: str, request: str, content: bytes) -> bool:
    if mutant["before"].encode("latin-1") not in content:
        return False
    if mutant["request"]:
        return request == mutant["request"]
    return kind == "page"


def _mutated(content: bytes, mutant: ResponseMutant) -> bytes:
    if not mutant["before"]:  # a failed response has no body
        return b""
    return content.replace(mutant["before"].encode("latin-1"), mutant["after"].encode("latin-1"))


def _without_hashes(page: bytes) -> bytes:
    """A changed script no longer has its hash, and the browser would refuse it."""
    page = INTEGRITY.sub(rb"\1", page)
    return IMPORT_MAP.sub(lambda found: MAPPED_INTEGRITY.sub(b'"integrity": {}', found[0]), page)
