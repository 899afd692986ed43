"""Limits what runs at once."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

import anyio

T = TypeVar("T")
SECONDS_BETWEEN_QUESTIONS = 0.25


@dataclass
class Queue(Generic[T]):
    waiting: list[tuple[int, int, tuple[T, ...]]] = field(default_factory=list)
    """This is a heap, ordered by rank and then by arrival."""
    added: int = 0
    finished: int = 0
    is_open: bool = True


class Backlog(Generic[T]):
    """Work waits here, not on the bus, until there is a slot for it. The lowest rank goes first.

    Items that are added together start together, and hold one slot until the last of them has finished.
    """

    def __init__(self, slots: Mapping[tuple[str, ...], int]) -> None:
        """`slots` gives each group of lanes the number of items that it may have in flight."""
        self.lanes = {name: Queue[T]() for names in slots for name in names}
        self.in_flight = 0
        self._free = dict(slots)
        self._arrivals = count()

    def add(self, lane: str, *items: T, rank: int = 0) -> None:
        heappush(self.lanes[lane].waiting, (rank, next(self._arrivals), items))
        self.lanes[lane].added += len(items)

    def close(self, lanes: Iterable[str]) -> None:
        """Takes nothing more from these lanes."""
        for lane in lanes:
            self.lanes[lane].is_open = False

    def take_ready(self) -> Iterator[T]:
        for group in self._free:
            queues = [self.lanes[name].waiting for name in group if self.lanes[name].is_open]
            while self._free[group] and any(queues):
                self._free[group] -= 1
                first_in_line = min(filter(None, queues), key=lambda waiting: waiting[0][:2])
                _, _, items = heappop(first_in_line)
                self.in_flight += len(items)
                yield from items

    def finish(self, lane: str, *, is_the_last: bool = True) -> None:
        """`is_the_last` says that no item which was added with this one is still in flight."""
        self.lanes[lane].finished += 1
        self.in_flight -= 1
        if is_the_last:
            group = next(group for group in self._free if lane in group)
            self._free[group] += 1


class Pool(Generic[T]):
    """Lends out a fixed set of things, first come first served. The last one back is the first one out."""

    def __init__(self, members: list[T], allowed: Callable[[], int] | None = None) -> None:
        """`allowed` says how many may be out just now. It is asked again and again while someone waits."""
        self.members = tuple(members)
        self._allowed = allowed or self.members.__len__
        self._idle = list(members)
        self._is_lent_alone = False
        self._queue = anyio.Lock()
        self._returned = anyio.Event()

    @asynccontextmanager
    async def borrow(self, *, alone: bool = False) -> AsyncIterator[T]:
        """`alone` waits until all others are back, and keeps them idle meanwhile."""
        async with self._queue:
            while not self._has_room(alone=alone):
                self._returned = anyio.Event()
                with anyio.move_on_after(SECONDS_BETWEEN_QUESTIONS):
                    await self._returned.wait()
            member = self._idle.pop()
            self._is_lent_alone = alone
        try:
            yield member
        finally:
            self._idle.append(member)
            self._is_lent_alone = False
            self._returned.set()

    def _has_room(self, *, alone: bool) -> bool:
        lent = len(self.members) - len(self._idle)
        if alone or self._is_lent_alone:
            return lent == 0
        return lent < self._allowed()
