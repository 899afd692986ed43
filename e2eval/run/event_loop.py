"""Runs async work from a command."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

T = TypeVar("T")


def result_of(work: Callable[[], Awaitable[T]], *, use_uvloop: bool = False) -> T:
    """Keeps the result out of the main task. Python 3.11 takes its `repr`, which is many seconds for a large run."""
    results: list[T] = []

    async def main() -> None:
        results.append(await work())

    anyio.run(main, backend_options={"use_uvloop": use_uvloop})
    return results[0]
