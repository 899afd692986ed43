"""An actor answers one kind of request."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

import anyio

from bus.broker import Bus

R = TypeVar("R")


@dataclass(frozen=True)
class Crash:
    """A crash is published in place of the answer to a request that raised."""

    request: object
    error: Exception


class Actor(ABC, Generic[R]):
    def __init__(self, bus: Bus, kind: type[R], *, at_once: int) -> None:
        """Subscribes now, so that no request is missed before `run` starts."""
        self._bus = bus
        self.kind = kind
        self._requests = bus.subscribe(kind)
        self._semaphore = anyio.Semaphore(at_once)

    @abstractmethod
    async def answer(self, request: R) -> object:
        """Returns the message to publish. An exception is published as a `Crash`, and the actor goes on."""

    def accepts(self, request: R) -> bool:
        """Actors that share a kind of request divide it among themselves by this."""
        return True

    async def run(self) -> None:
        """Works until the bus closes and all requests are answered."""
        async with self._requests, anyio.create_task_group() as tasks:
            async for request in self._requests:
                if self.accepts(request):
                    tasks.start_soon(self._serve, request)

    async def _serve(self, request: R) -> None:
        async with self._semaphore:
            try:
                message = await self.answer(request)
            except Exception as error:  # noqa: BLE001 - whoever asked decides what it means
                message = Crash(request, error)
            self._bus.publish(message)
