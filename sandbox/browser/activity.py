"""Tells the test's own activity in a job's process from ours."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..system.python_clock import is_main_thread
from .devtools import READER_THREAD


class Activity:
    def __init__(self) -> None:
        self._is_in_our_own_work = False
        self._their_processes: list[subprocess.Popen[Any]] = []

    def watch_processes(self) -> None:
        start_process = subprocess.Popen.__init__

        def note_process(process: subprocess.Popen[Any], *args: Any, **kwargs: Any) -> None:
            start_process(process, *args, **kwargs)
            if not self._is_in_our_own_work:
                self._their_processes.append(process)

        subprocess.Popen.__init__ = note_process  # type: ignore[method-assign,assignment]

    @property
    def is_in_the_test(self) -> bool:
        return not self._is_in_our_own_work and is_main_thread()

    @contextmanager
    def our_own_work(self) -> Iterator[None]:
        """Starting or stopping a browser takes real time, and its processes are not the test's."""
        before = self._is_in_our_own_work
        self._is_in_our_own_work = True
        try:
            yield
        finally:
            self._is_in_our_own_work = before

    def something_else_runs(self) -> bool:
        """A server in a thread or a subprocess has its own clock, and a sleep may be waiting for it."""
        threads = [thread for thread in threading.enumerate() if thread.name != READER_THREAD]
        return len(threads) > 1 or any(process.poll() is None for process in self._their_processes)
