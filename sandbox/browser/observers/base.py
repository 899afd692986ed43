"""Defines what every observer can be told. It hears the same, whichever driver the test uses."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...protocol import Report, StepData
from ..devtools import DevTools
from ..pages import Pages

LOCAL_SERVER = r"https?://(?:localhost|127\.0\.0\.1):\d+"


class Observer:
    """The base class keeps nothing. A subclass overrides the methods that its evidence needs."""

    scripts: tuple[str, ...] = ()
    """It needs these scripts of `sandbox/browser/page/` in every document."""
    keeps_commands = False
    """If this is false, a driver need not work out the arguments of `looked_up` and `commanded`."""
    met_endless_loop = False
    has_heard_a_probe = False
    events_heard = 0
    """So many dialogs, requests and calls have become facts."""

    def __init__(self, application: Path) -> None:
        self._root = re.compile(rf"{re.escape(application.as_uri())}|{LOCAL_SERVER}")

    def restart(self) -> None:
        """The test is about to run again in the same job."""

    def listen(self, devtools: DevTools, pages: Pages) -> None:
        """A browser has started, and has no page yet."""

    def hear(self, kind: str, value: Any) -> None:
        """A page script has reported something."""

    def watch_sleeps(self, project: Path, open_pages: Callable[[], list[Pages]]) -> None:
        """The test's code is about to load."""

    def begin_sleep(self, open_pages: list[Pages]) -> None:
        """The test has asked its driver to let a fixed time pass."""

    def end_sleep(self, open_pages: list[Pages]) -> None:
        """That time has passed."""

    def begin_step(self, step: StepData) -> None:
        """A step is about to run."""

    def begin_action(self, open_pages: list[Pages]) -> bool:
        """A When step is about to run. Returns True if it has noted this as the end of the test's set-up."""
        return False

    def looked_up(self, using: str, value: str, *, found: bool) -> None:
        """The test has looked for an element. `using` is as WebDriver names it, such as `css selector`."""

    def commanded(self, name: str, detail: str, answer: object) -> None:
        """The test has given any other command. `detail` holds nothing that it typed."""

    def answered(self, command: str, answer: str) -> None:
        """The browser has answered a command of a test that could be replayed."""

    def may_read_paint(self) -> None:
        """The test may be reading a colour or taking a screenshot."""

    def end_step(self, step: StepData, open_pages: list[Pages]) -> None:
        """A step has ended, well or badly."""

    def failed(self, open_pages: list[Pages]) -> None:
        """The job has failed just now, and no hook has tidied up yet."""

    def before_closing_a_window(self, pages: Pages) -> None:
        """The test is about to close one window of that browser."""

    def leave(self, pages: Pages) -> None:
        """The test may be about to close the last page of that browser, or to quit it."""

    def report(self, *, passed: bool) -> Report:
        """Returns the evidence, as fields of the job's report."""
        return {}

    def portable(self, text: str) -> str:
        """Takes out the application's folder and the server's port, which differ from run to run."""
        return self._root.sub("", text)
