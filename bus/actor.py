"""An actor answers one kind of request."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import anyio

from bus.broker import Bus

R = TypeVar("R")


class Actor(ABC, Generic[R]):
    def __init__(self, bus: Bus, kind: type[R], *, at_once: int) -> None:
        """Subscribes now, so that no request is missed before `run` starts."""
        self._bus, self.kind = bus, kind
        self._requests = bus.subscribe(kind)
        self._semaphore = anyio.Semaphore(at_once)

    @abstractmethod
    async def answer(self, request: R) -> object:
        """The message to publish. An exception is a bug, and ends the run."""

    def accepts(self, request: R) -> bool:
        """Actors that share a kind of request divide it among themselves by this."""
        return True

    async def run(self) -> None:
        """Until the bus closes and all requests are answered."""
        async with self._requests, anyio.create_task_group() as tasks:
            async for request in self._requests:
                if self.accepts(request):
                    tasks.start_soon(self._serve, request)

    async def _serve(self, request: R) -> None:
        async with self._semaphore:
            self._bus.publish(await self.answer(request))
