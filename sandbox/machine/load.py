"""Decides from the machine's load how many workers run at once. A job that waits takes no CPU."""

import os
import time

import psutil

SECONDS_BETWEEN_LOOKS = 0.7
# These are shares of all the machine's CPU time.
IDLE_ENOUGH_FOR_MORE = 0.05
BUSY_ENOUGH_FOR_FEWER = 0.02


class Load:
    def __init__(self, *, most: int, may_grow: bool = True) -> None:
        """Where a worker is costly to start and to keep, more of them may not be worth the idle time they fill."""
        self._least = min(most, (os.cpu_count() or 1) + 1)
        self._most = most if may_grow else self._least
        self._allowed = self._least
        self._looked_at = time.monotonic()
        self._times = psutil.cpu_times()

    def allowed(self) -> int:
        """Call it while a job waits for a worker."""
        since = time.monotonic() - self._looked_at
        if since < SECONDS_BETWEEN_LOOKS:
            return self._allowed
        times = psutil.cpu_times()
        idle = (times.idle - self._times.idle) / max(sum(times) - sum(self._times), 0.01)
        self._times = times
        self._looked_at = time.monotonic()
        if since > 3 * SECONDS_BETWEEN_LOOKS:  # no job was waiting, so the idle time says nothing
            return self._allowed
        if idle > IDLE_ENOUGH_FOR_MORE:
            self._allowed = min(self._most, self._allowed + max(1, round(idle * self._least / 2)))
        elif idle < BUSY_ENOUGH_FOR_FEWER:
            self._allowed = max(self._least, self._allowed - 1)
        return self._allowed
