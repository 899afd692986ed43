"""Notes the servers whose data a job may have changed. By the rules of HTTP, a request that only reads changes none."""

from urllib.parse import urlsplit

from ..protocol import is_outside
from .devtools import DevTools
from .pages import Pages

ANY_PORT = 0
"""It stands for a change that was not made over HTTP, or not where we can see it."""
ONLY_READ = ("GET", "HEAD", "OPTIONS")
# Development servers keep such paths for themselves, as for showing an error.
OF_A_TOOL = ("/__nextjs", "/__nuxt_devtools", "/__vite", "/__webpack")


class Writes:
    def __init__(self) -> None:
        self.ports: set[int] = set()

    def listen(self, devtools: DevTools, pages: Pages) -> None:
        devtools.on(
            "Network.requestWillBeSent", lambda sent, _: self.note(sent["request"]["method"], sent["request"]["url"])
        )
        pages.on_report(self._hear)

    def note(self, method: str, url: str) -> None:
        if method.upper() in ONLY_READ:
            return
        parts = urlsplit(url)
        if is_outside(url) and parts.hostname != "0.0.0.0":
            return
        if not parts.path.startswith(OF_A_TOOL):
            self.ports.add(parts.port or ANY_PORT)

    def note_unseen(self) -> None:
        self.ports.add(ANY_PORT)

    def _hear(self, kind: str, _value: object) -> None:
        if kind == "unrecorded":  # a WebSocket
            self.note_unseen()
