"""Delivers each published message to those who subscribe to its class."""

import math
from typing import Any, TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

M = TypeVar("M")


class Bus:
    """Each subscriber has its own stream, and publishing never waits, so no subscriber holds another back."""

    def __init__(self) -> None:
        self._subscribers: list[
            tuple[tuple[type, ...], MemoryObjectSendStream[Any], MemoryObjectReceiveStream[Any]]
        ] = []

    def subscribe(self, kind: type[M], *others: type, keep: float = math.inf) -> MemoryObjectReceiveStream[M]:
        """Returns a stream of the messages of these classes and their subclasses, in order, until the bus closes.

        With `keep`, a subscriber that is so many messages behind loses the oldest. Without it nothing is
        lost, and it is for publishers to bound what is outstanding.
        """
        send, receive = anyio.create_memory_object_stream[M](keep)
        self._subscribers.append(((kind, *others), send, receive))
        return receive

    def publish(self, message: object) -> None:
        for kinds, send, receive in self._subscribers:
            if isinstance(message, kinds):
                try:
                    send.send_nowait(message)
                except anyio.WouldBlock:
                    receive.receive_nowait()
                    send.send_nowait(message)
                except anyio.BrokenResourceError:
                    pass  # the subscriber has left

    def close(self) -> None:
        """Subscribers still get what was published before."""
        while self._subscribers:
            _, send, _ = self._subscribers.pop()
            send.close()


async def receive_batch(stream: MemoryObjectReceiveStream[M]) -> list[M]:
    """Waits for one message, and takes along any that are waiting behind it."""
    first = await stream.receive()
    return [first, *(stream.receive_nowait() for _ in range(stream.statistics().current_buffer_used))]
