"""Notices when a test is more than a function of the browser's answers: it waits, reads a clock or acts elsewhere."""

import math
import os
import resource
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..system import python_clock

WRITING = os.O_WRONLY | os.O_RDWR
# These are the beginnings of audit events' names.
OTHER_EFFECTS = (
    "_thread.start",
    "ctypes.dlopen",
    "os.chmod",
    "os.exec",
    "os.link",
    "os.mkdir",
    "os.posix_spawn",
    "os.remove",
    "os.rename",
    "os.rmdir",
    "os.symlink",
    "os.system",
    "socket.",
    "sqlite3.",
    "subprocess.",
)
# These only note the time.
TIME_KEEPERS = ("logging", "selenium")
SHORTEST_WAIT_SECONDS = 0.02


class WaitDetector:
    """A test can wait by other means than `time.sleep`. A process that is merely slow does not give up its core."""

    def __init__(self) -> None:
        self._started_at = math.inf
        self._times_given_up = 0

    def start(self) -> None:
        self._started_at = python_clock.real_monotonic()
        self._times_given_up = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw

    def has_waited(self) -> bool:
        took_long = python_clock.real_monotonic() - self._started_at > SHORTEST_WAIT_SECONDS
        return took_long and resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw > self._times_given_up


def forbid_other_effects(doubt: Callable[[str], object], runner: str) -> None:
    """From now on, `doubt` is called with a reason. `runner` names a package that may time the test."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        is_writing = event == "open" and arguments[2] & WRITING and arguments[0] != os.devnull
        if is_writing or event.startswith(OTHER_EFFECTS):
            doubt(f"The test acts outside the browser ({event}).")

    def note_reading() -> float:
        reader = _module_that_reads(sys._getframe(1))
        if reader.partition(".")[0] not in (runner, *TIME_KEEPERS):
            doubt("The test reads the clock.")
        return 0

    sys.dont_write_bytecode = True
    python_clock.move_python_clocks(note_reading)
    sys.addaudithook(audit)


def _module_that_reads(frame: FrameType) -> str:
    while frame.f_back and frame.f_globals is vars(python_clock):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))
