"""A job's process says by when its present command must end, and the worker ends the job if it does not."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .python_clock import real_monotonic

MOMENT = struct.Struct("d")
NONE = MOMENT.pack(float("inf"))


class Deadline:
    def __init__(self, file: Path, seconds: float | None) -> None:
        self._seconds = seconds
        self._file = file.open("wb", buffering=0)

    @contextmanager
    def for_a_command(self) -> Iterator[None]:
        if self._seconds is None:
            yield
            return
        self._write(MOMENT.pack(real_monotonic() + self._seconds))
        try:
            yield
        finally:
            self._write(NONE)

    def _write(self, moment: bytes) -> None:
        self._file.seek(0)
        self._file.write(moment)


def has_passed(file: Path) -> bool:
    moment = file.read_bytes() if file.exists() else b""
    return bool(MOMENT.unpack(moment or NONE)[0] < real_monotonic())
