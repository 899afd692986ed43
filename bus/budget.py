"""Enforces caps that work in flight cannot pass."""

from collections import Counter
from collections.abc import Callable, Mapping

import anyio

Amounts = Mapping[str, float]


class BudgetSpentError(Exception):
    """The message is the name of the cap."""


class Budget:
    """Work reserves its worst case before it starts, and settles for what it really took."""

    def __init__(self, caps: Amounts, spent: Amounts) -> None:
        self._caps = caps
        self._taken = {name: spent.get(name, 0) for name in caps}
        self._unsettled = 0
        self._waiting: Counter[int] = Counter()
        self._changed = anyio.Event()
        self._spent: str | None = None

    async def reserve(self, worst: Amounts, *, rank: int) -> None:
        """Waits while others may yet leave room; the lowest rank goes first. After one refusal, all are refused."""
        self._waiting[rank] += 1
        try:
            while self._spent is None:
                passed = self._first_cap_passed_by(worst)
                if rank > min(self._waiting) or (passed and self._unsettled):
                    await self._changed.wait()
                elif passed:
                    self._spent = passed
                else:
                    self._take(worst, {})
                    self._unsettled += 1
                    return
            raise BudgetSpentError(self._spent)
        finally:
            self._waiting -= Counter([rank])
            self._wake()

    def settle(self, worst: Amounts, actual: Amounts) -> None:
        self._take(actual, worst)
        self._unsettled -= 1
        self._wake()

    def _first_cap_passed_by(self, worst: Amounts) -> str | None:
        for name, cap in self._caps.items():
            if self._taken[name] + worst[name] > cap:
                return name
        return None

    def _take(self, amounts: Amounts, instead_of: Amounts) -> None:
        for name in self._caps:
            self._taken[name] += amounts.get(name, 0) - instead_of.get(name, 0)

    def _wake(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()


class Stopwatch:
    """Runs while any work of one kind is in flight."""

    def __init__(self, seconds: float, clock: Callable[[], float] = anyio.current_time) -> None:
        self._left = seconds
        self._clock = clock
        self._in_flight = 0
        self._since = 0.0

    @property
    def has_run_out(self) -> bool:
        if not self._in_flight:
            return self._left <= 0
        return self._left <= self._clock() - self._since

    def count(self, change: int) -> None:
        """`change` is 1 for work that starts, and -1 for work that ends."""
        now = self._clock()
        if self._in_flight:
            self._left -= now - self._since
        self._in_flight += change
        self._since = now
