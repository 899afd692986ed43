"""Limits on what runs at once."""

from collections import deque
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import anyio

T = TypeVar("T")


@dataclass
class Queue(Generic[T]):
    waiting: deque[T] = field(default_factory=deque)
    added: int = 0
    finished: int = 0


class Backlog(Generic[T]):
    """Work waits here, not on the bus, until there is a slot for it. Lanes that share slots take turns."""

    def __init__(self, slots: Mapping[tuple[str, ...], int]) -> None:
        """`slots` gives each group of lanes the number of items that it may have in flight."""
        self.lanes = {name: Queue[T]() for names in slots for name in names}
        self._free = dict(slots)
        self._turns = {names: deque(names) for names in slots}

    @property
    def is_empty(self) -> bool:
        """Nothing is waiting or in flight."""
        return all(lane.finished == lane.added for lane in self.lanes.values())

    def add(self, lane: str, item: T) -> None:
        self.lanes[lane].waiting.append(item)
        self.lanes[lane].added += 1

    def take_ready(self) -> Iterator[T]:
        for group, turns in self._turns.items():
            while self._free[group] and any(self.lanes[name].waiting for name in group):
                waiting = self.lanes[turns[0]].waiting
                turns.rotate(-1)
                if waiting:
                    self._free[group] -= 1
                    yield waiting.popleft()

    def finish(self, lane: str) -> None:
        self.lanes[lane].finished += 1
        self._free[next(group for group in self._free if lane in group)] += 1


class Pool(Generic[T]):
    """Lends out a fixed set of things, first come first served."""

    def __init__(self, members: list[T]) -> None:
        self.members = tuple(members)
        self._idle = list(members)
        self._places = anyio.Semaphore(len(members))
        self._queue = anyio.Lock()

    @asynccontextmanager
    async def borrow(self, *, alone: bool = False) -> AsyncIterator[T]:
        """`alone` waits until all others are back, and keeps them idle meanwhile."""
        async with AsyncExitStack() as held:
            async with self._queue:
                for _ in self.members if alone else range(1):
                    await held.enter_async_context(self._places)
            member = self._idle.pop()
            held.callback(self._idle.append, member)
            yield member
