"""Moves Python's own clocks on by the time that sleeps have skipped."""

import copyreg
import datetime
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

real_sleep = time.sleep
real_monotonic = time.monotonic

# These count the processor's time, which a sleep does not use.
CPU_CLOCKS = [getattr(time, name, None) for name in ("CLOCK_PROCESS_CPUTIME_ID", "CLOCK_THREAD_CPUTIME_ID")]


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def move_python_clocks(skipped: Callable[[], float], *, moves_datetime: bool = True) -> None:
    """Moves the clocks for the rest of this process's life.

    `threading` keeps real time, having bound its clock already.
    """
    _move_counters(skipped)
    _move_calendar()
    if moves_datetime:
        _move_datetime()


def _replace(module: object, name: str, wrapper: Callable[..., Any]) -> None:
    """The wrapper gets the real function first. Like that one, it does not become a method if a class holds it."""
    real = getattr(module, name, None)
    if real:
        setattr(module, name, staticmethod(lambda *args: wrapper(real, *args)))


def _move_counters(skipped: Callable[[], float]) -> None:
    def in_seconds(read: Callable[..., float], *clock: int) -> float:
        if clock and clock[0] in CPU_CLOCKS:
            return read(*clock)
        return read(*clock) + skipped()

    def in_nanoseconds(read: Callable[..., int], *clock: int) -> int:
        if clock and clock[0] in CPU_CLOCKS:
            return read(*clock)
        return read(*clock) + round(skipped() * 10**9)

    def times(read: Callable[[], os.times_result]) -> os.times_result:
        *used, elapsed = read()
        return os.times_result((*used, elapsed + skipped()))

    for name in ("time", "monotonic", "perf_counter", "clock_gettime"):
        _replace(time, name, in_seconds)
        _replace(time, f"{name}_ns", in_nanoseconds)
    _replace(os, "times", times)


def _move_calendar() -> None:
    """Given no time, each of these would ask the system itself."""

    def of_seconds(convert: Callable[[float], Any], seconds: float | None = None) -> Any:
        if seconds is None:
            seconds = time.time()
        return convert(seconds)

    for name in ("localtime", "gmtime", "ctime"):
        _replace(time, name, of_seconds)
    _replace(time, "asctime", lambda real, moment=None: real(moment or time.localtime()))
    _replace(time, "strftime", lambda real, pattern, moment=None: real(pattern, moment or time.localtime()))


def _move_datetime() -> None:
    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)

    def utcnow(cls: Any) -> Any:
        return cls.now(datetime.timezone.utc).replace(tzinfo=None)

    _subclass(datetime.datetime, now=classmethod(now), utcnow=classmethod(utcnow))
    if sys.version_info >= (3, 14):  # before, `today` asks `time.time`, as it still does in any subclass
        _subclass(datetime.date)


def _subclass(real: type, **methods: object) -> None:
    """A built-in class cannot be changed, so one that passes for it takes its place in `datetime`."""

    class LikeTheRealOne(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return cls.__subclasscheck__(type(instance))

        def __subclasscheck__(cls, other: type) -> bool:
            if cls is moved:
                return issubclass(other, real)
            return super().__subclasscheck__(other)

    def reduce(value: Any) -> Any:
        """pickle finds a class by its name, which now leads to ours."""
        return moved, value.__reduce__()[1]

    moved = LikeTheRealOne(real.__name__, (real,), {"__module__": "datetime", **methods})
    copyreg.pickle(real, reduce)
    setattr(datetime, real.__name__, moved)
