"""Replaces `time.sleep` on the fast engine. It moves every clock on, and really waits for what no clock can move."""

import math
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..system.python_clock import real_monotonic, real_sleep
from .devtools import READER_THREAD
from .pages import Pages

# Real time passes in slices of about a frame, so that skipping goes on as soon as the page is idle again.
REAL_SLICE = 0.02


class Sleeper:
    def __init__(self, open_pages: Callable[[], list[Pages]]) -> None:
        self.skipped = 0.0
        self._open_pages = open_pages
        self._timers_behind_dialog = True
        self._is_in_our_own_work = False
        self._acted = False
        self._skipped_when_last_told = 0.0
        self._their_processes: list[subprocess.Popen[Any]] = []

    def watch_processes(self) -> None:
        start_process = subprocess.Popen.__init__

        def note_process(process: subprocess.Popen[Any], *args: Any, **kwargs: Any) -> None:
            start_process(process, *args, **kwargs)
            if not self._is_in_our_own_work:
                self._their_processes.append(process)

        subprocess.Popen.__init__ = note_process  # type: ignore[method-assign,assignment]

    def install(self, after_sleep: Callable[[], None]) -> None:
        def sleep(seconds: float) -> None:
            if seconds <= 0 or self._is_in_our_own_work or not self._open_pages() or self.something_else_runs():
                real_sleep(seconds)
            else:
                self._skip(seconds)
                after_sleep()

        time.sleep = sleep  # type: ignore[assignment]

    @contextmanager
    def our_own_work(self) -> Iterator[None]:
        """Starting or stopping a browser takes real time, and its processes are not the test's."""
        before = self._is_in_our_own_work
        self._is_in_our_own_work = True
        try:
            yield
        finally:
            self._is_in_our_own_work = before

    def hear(self, kind: str, value: Any) -> None:
        if kind == "timers_behind_dialog":
            self._timers_behind_dialog = value

    def something_else_runs(self) -> bool:
        """A server in a thread or a subprocess has its own clock, and the sleep may be waiting for it."""
        threads = [thread for thread in threading.enumerate() if thread.name != READER_THREAD]
        return len(threads) > 1 or any(process.poll() is None for process in self._their_processes)

    def before_action(self) -> None:
        """The test is about to do more than look."""
        self._acted = True
        self._tell_new_documents_the_time()

    def _tell_new_documents_the_time(self) -> None:
        if self._skipped_when_last_told != self.skipped:
            self._skipped_when_last_told = self.skipped
            for pages in self._open_pages():
                pages.renew_settings()

    def _skip(self, seconds: float) -> None:
        deadline = real_monotonic() + self.skipped + seconds
        idle_for = self._advance(0, render=self._acted)
        self._acted = False
        if idle_for == math.inf:  # nothing will happen, so nothing need be waited for
            left = max(0, deadline - real_monotonic() - self.skipped)
            self.skipped += left
            for pages in self._open_pages():
                pages.tell(f"void __e2eval.advance({left * 1000}, 0)")
            return
        while (left := deadline - real_monotonic() - self.skipped) > 0:
            if idle_for is None:
                real_sleep(min(left, REAL_SLICE))
                idle_for = self._advance(0, render=False)
            else:
                idle_for = self._advance(min(left, idle_for), render=idle_for >= left)

    def _advance(self, seconds: float, *, render: bool) -> float | None:
        """Moves all clocks. Returns how far they can move before anything happens, or None if not at all."""
        self.skipped += seconds
        if seconds:
            self._tell_new_documents_the_time()
        idle_for: list[float | None] = []
        for pages in self._open_pages():
            answers = pages.evaluate(f"__e2eval.advance({seconds * 1000}, {int(render)})")
            if answers is None:
                idle_for.append(None if self._timers_behind_dialog else math.inf)
            else:
                idle_for += [_idle_seconds(page) for _, page in answers]
                if pages.loading:
                    idle_for.append(None)
        if None in idle_for:
            return None
        return min((idle for idle in idle_for if idle is not None), default=math.inf)


def _idle_seconds(page: dict[str, Any]) -> float | None:
    """Returns how long nothing will happen in a document, or None if it is busy."""
    if page["busy"]:
        return None
    milliseconds: float = page.get("idleFor", math.inf)
    return milliseconds / 1000
