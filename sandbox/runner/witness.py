"""What watches a job's pages. Each job has one witness, for the kind of evidence that it is run for."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .browser import Execute
from .devtools import DevTools, Message
from .pages import Pages
from .protocol import Report, Step

LOCAL_SERVER = r"https?://(?:localhost|127\.0\.0\.1):\d+"


class Witness:
    scripts: tuple[str, ...] = ()
    """Those of `page/` that it needs in every document."""
    met_endless_loop = False

    def __init__(self, application: Path) -> None:
        self._root = re.compile(rf"{re.escape(application.as_uri())}|{LOCAL_SERVER}")

    def listen(self, devtools: DevTools, pages: Pages) -> None:
        """A browser has started, and has no page yet."""

    def hear(self, kind: str, value: Any) -> None:
        """A report of the page scripts, or one like it."""

    def watch_sleeps(self, project: Path, open_pages: Callable[[], list[Pages]]) -> None:
        """The step code is about to load."""

    def begin_step(self, step: Step) -> None:
        pass

    def command(self, execute: Execute, pages: Pages, command: str, params: Message | None) -> Message:
        return execute(command, params)

    def end_step(self, step: Step, open_pages: list[Pages]) -> None:
        pass

    def failed(self, open_pages: list[Pages]) -> None:
        """The job has failed just now, and no hook has tidied up yet."""

    def leave(self, pages: Pages) -> None:
        """That browser is about to quit."""

    def report(self, *, passed: bool) -> Report:
        return {}

    def portable(self, text: str) -> str:
        """Each run has its copy of the application somewhere else, and its server on another port."""
        return self._root.sub("", text)
