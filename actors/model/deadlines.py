"""Times the calls in flight, without timing the queue of a server that answers one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio


class Deadlines:
    """A call's time starts again whenever another is answered, since it may have been waiting behind that one."""

    def __init__(self, seconds: float, *, at_once: int) -> None:
        self._seconds = seconds
        # No more calls than that can be ahead of one, even if it is passed over once. So a lost call still ends.
        self._most_restarts = 2 * (at_once - 1)
        self._restarts_left: dict[anyio.CancelScope, int] = {}

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Raises TimeoutError. A block that ends without an error counts as an answer."""
        with anyio.fail_after(self._seconds) as scope:
            self._restarts_left[scope] = self._most_restarts
            try:
                yield
            finally:
                del self._restarts_left[scope]
        for other, left in self._restarts_left.items():
            if left:
                other.deadline = anyio.current_time() + self._seconds
                self._restarts_left[other] = left - 1
