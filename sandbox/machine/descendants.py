"""Tracks all the processes that one worker has started, so that none outlives it."""

import os
import sys
from contextlib import suppress

import psutil

from sandbox.system.processes import end_group


class Descendants:
    """It remembers those that it has seen, since a worker that dies leaves no trace of which were its own."""

    def __init__(self, worker: int) -> None:
        self._id = worker
        self._worker: psutil.Process | None = None
        with suppress(psutil.Error):
            self._worker = psutil.Process(worker)
        self._seen: set[psutil.Process] = set()

    def look(self) -> set[psutil.Process]:
        """Returns those that are running. psutil tells each from a later process with the same id."""
        if self._worker:
            with suppress(psutil.Error):
                self._seen.update(self._worker.children(recursive=True))
        self._seen = set(filter(_is_running, self._seen))
        return self._seen

    def megabytes(self) -> float:
        """Returns their memory, less the libraries that they share."""
        total = 0
        for process in self.look():
            with suppress(psutil.Error):
                memory = process.memory_info()
                total += memory.rss - getattr(memory, "shared", 0)
        return total / 2**20

    def end(self) -> None:
        """The worker is ended last. Until then it is held still, and adopts what the others leave behind."""
        if self._worker:
            with suppress(psutil.Error):
                self._worker.suspend()
        ended: set[psutil.Process] = set()
        while found := self.look() - ended:
            for process in found:
                with suppress(psutil.Error):
                    process.kill()
            ended |= found
        self._end_session()

    def _end_session(self) -> None:
        """A worker's browsers and jobs have process groups of their own, all within its session."""
        end_group(self._id)
        if sys.platform != "win32":
            for pid in psutil.pids():
                with suppress(OSError):
                    if os.getsid(pid) == self._id:
                        end_group(os.getpgid(pid))


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
