"""Python's own clocks, moved on by the time that sleeps have skipped."""

import datetime
import time
from collections.abc import Callable
from typing import Any

real_sleep, real_monotonic = time.sleep, time.monotonic


def move_python_clocks(skipped: Callable[[], float]) -> None:
    """For the rest of this process's life. `threading` keeps real time, having bound its clock already."""

    def moved(read: Callable[[], float], unit: int) -> Callable[[], float]:
        return lambda: read() + (skipped() if unit == 1 else round(skipped() * unit))

    for name in ("time", "monotonic", "perf_counter"):
        setattr(time, name, moved(getattr(time, name), 1))
        setattr(time, f"{name}_ns", moved(getattr(time, f"{name}_ns"), 10**9))

    real_datetime = datetime.datetime

    class LikeTheRealOne(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, real_datetime)

    class MovedDatetime(datetime.datetime, metaclass=LikeTheRealOne):
        @classmethod
        def now(cls, tz: Any = None) -> "MovedDatetime":
            return cls.fromtimestamp(time.time(), tz)

    MovedDatetime.__module__ = MovedDatetime.__name__ = MovedDatetime.__qualname__ = "datetime"  # for pickle and repr
    vars(datetime)["datetime"] = MovedDatetime
