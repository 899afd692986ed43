"""Limits what runs at once."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

import anyio

T = TypeVar("T")


@dataclass
class Queue(Generic[T]):
    waiting: list[tuple[int, int, T]] = field(default_factory=list)
    """This is a heap, ordered by rank and then by arrival."""
    added: int = 0
    finished: int = 0
    is_open: bool = True


class Backlog(Generic[T]):
    """Work waits here, not on the bus, until there is a slot for it. The lowest rank goes first."""

    def __init__(self, slots: Mapping[tuple[str, ...], int]) -> None:
        """`slots` gives each group of lanes the number of items that it may have in flight."""
        self.lanes = {name: Queue[T]() for names in slots for name in names}
        self.in_flight = 0
        self._free = dict(slots)
        self._arrivals = count()

    def add(self, lane: str, item: T, *, rank: int = 0) -> None:
        heappush(self.lanes[lane].waiting, (rank, next(self._arrivals), item))
        self.lanes[lane].added += 1

    def close(self, lanes: Iterable[str]) -> None:
        """Takes nothing more from these lanes."""
        for lane in lanes:
            self.lanes[lane].is_open = False

    def take_ready(self) -> Iterator[T]:
        for group in self._free:
            queues = [self.lanes[name].waiting for name in group if self.lanes[name].is_open]
            while self._free[group] and any(queues):
                self._free[group] -= 1
                self.in_flight += 1
                first_in_line = min(filter(None, queues), key=lambda waiting: waiting[0][:2])
                _, _, item = heappop(first_in_line)
                yield item

    def finish(self, lane: str) -> None:
        self.lanes[lane].finished += 1
        self.in_flight -= 1
        group = next(group for group in self._free if lane in group)
        self._free[group] += 1


class Pool(Generic[T]):
    """Lends out a fixed set of things, first come first served."""

    def __init__(self, members: list[T]) -> None:
        self.members = tuple(members)
        self._idle = list(members)
        self._slots = anyio.Semaphore(len(members))
        self._queue = anyio.Lock()

    @asynccontextmanager
    async def borrow(self, *, alone: bool = False) -> AsyncIterator[T]:
        """`alone` waits until all others are back, and keeps them idle meanwhile."""
        slots_needed = len(self.members) if alone else 1
        async with AsyncExitStack() as held:
            async with self._queue:
                for _ in range(slots_needed):
                    await held.enter_async_context(self._slots)
            member = self._idle.pop()
            held.callback(self._idle.append, member)
            yield member
