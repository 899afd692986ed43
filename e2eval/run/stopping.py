"""Heeds Ctrl-C and the other signals that stop a run. The work ends at once, and the reports get a few seconds."""

import asyncio
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import anyio

# These are seconds of CPU, so that a busy machine does not cost a small run its reports.
SECONDS_FOR_REPORTS = 4.0
# Launchers such as `timeout` and `npm` pass a Ctrl-C on to a process that has had it already.
ECHO_SECONDS = 0.2


class ReportsAbandoned(BaseException):
    """A stop left no time for the reports. It is no Exception, which scoring would take for one test's fault."""


class Stop:
    def __init__(self, *, always_reports: bool) -> None:
        self._always_reports = always_reports
        self.work = anyio.CancelScope()
        self._loop = asyncio.get_running_loop()
        self._asked_at: float | None = None
        self._has_run_out = False
        self._may_abandon = False

    @property
    def is_asked(self) -> bool:
        return self._asked_at is not None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """The handlers are Python's own, since the event loop's would wait for scoring and writing to end."""
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            yield
            return
        handlers = {signal.SIGINT: self._hear, signal.SIGTERM: self._hear}
        # A closed terminal stops the run too, unless nohup said otherwise.
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            handlers[signal.SIGHUP] = self._hear
        handlers[signal.SIGPROF] = self._run_out
        earlier = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            yield
        finally:
            if self.is_asked:
                signal.setitimer(signal.ITIMER_PROF, 0)
            for number, handler in earlier.items():
                signal.signal(number, handler or signal.SIG_DFL)

    @contextmanager
    def may_abandon(self) -> Iterator[None]:
        """ReportsAbandoned may be raised anywhere in this block, which must not await."""
        self._may_abandon = True
        try:
            if self._has_run_out:
                raise ReportsAbandoned
            yield
        finally:
            self._may_abandon = False

    def _hear(self, number: int, frame: FrameType | None) -> None:
        if self._asked_at is None:
            self._asked_at = time.monotonic()
            self._loop.call_soon_threadsafe(self.work.cancel)
            signal.setitimer(signal.ITIMER_PROF, SECONDS_FOR_REPORTS)
        elif number == signal.SIGINT and time.monotonic() - self._asked_at > ECHO_SECONDS:
            self._run_out(number, frame)

    def _run_out(self, number: int, frame: FrameType | None) -> None:
        if self._always_reports:
            return
        self._has_run_out = True
        if self._may_abandon:
            self._may_abandon = False  # so that cleaning up is left in peace
            raise ReportsAbandoned
