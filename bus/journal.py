"""A journal is a log with its fold. Keyed events stay in the log until they are asked for, so memory stays flat."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import anyio
from pydantic import BaseModel, ValidationError

from bus.files import remove_drafts, write_atomically
from bus.log import EventLog

E = TypeVar("E")
S = TypeVar("S", bound=BaseModel)

# Fewer events than this are folded again faster than a snapshot is written.
FEWEST_EVENTS_PER_CHECKPOINT = 1000
MOST_EVENTS_IN_MEMORY = 4000


class LoggedAnswers(Generic[E]):
    """Stands in for a dictionary of a log's latest event by key. What is put here must be in the log already."""

    def __init__(self, look_up: Callable[[str], E | None]) -> None:
        self._look_up = look_up
        self._recent: OrderedDict[str, E | None] = OrderedDict()

    def get(self, key: str, /) -> E | None:
        event = self._recent[key] if key in self._recent else self._look_up(key)
        self[key] = event
        return event

    def __setitem__(self, key: str, event: E | None, /) -> None:
        self._recent[key] = event
        self._recent.move_to_end(key)
        if len(self._recent) > MOST_EVENTS_IN_MEMORY:
            self._recent.popitem(last=False)


class Journal(Generic[S, E]):
    """A checkpoint is a snapshot of the fold of the unkeyed events, and may be deleted at any time."""

    def __init__(self, log: EventLog[E], empty: S, fold: Callable[[S, E], S], checkpoints: Path) -> None:
        self.state = empty
        self._log = log
        self._fold = fold
        self._checkpoints = checkpoints
        self._checkpointed = 0
        self._writing = anyio.Lock(fast_acquire=True)

    async def catch_up(self) -> None:
        """Folds what the log already holds, from its checkpoint if that is sound."""
        for file in self._checkpoints.glob(f"{self._log.id}-*.json"):
            with suppress(OSError, ValidationError, ValueError):
                position = int(file.stem.rpartition("-")[2])
                if self._checkpointed < position <= self._log.length:
                    self.state = self.state.model_validate_json(file.read_bytes())
                    self._checkpointed = position
        async for event in self._log.read_unkeyed(after=self._checkpointed):
            self.state = self._fold(self.state, event)

    async def record(self, events: Sequence[E]) -> None:
        """Commits first, so that the state never knows more than the log."""
        if not events:
            return
        async with self._writing:
            await self._log.append(events)
            for event in events:
                self.state = self._fold(self.state, event)
            # Doubling the interval keeps the cost for each event the same, however long the log grows.
            if self._log.length >= 2 * self._checkpointed + FEWEST_EVENTS_PER_CHECKPOINT:
                self.checkpoint()

    def checkpoint(self) -> None:
        latest = self._checkpoints / f"{self._log.id}-{self._log.length}.json"
        write_atomically(latest, self.state.model_dump_json())
        self._checkpointed = self._log.length
        self.remove_checkpoints(but=latest)

    def remove_checkpoints(self, *, but: Path | None = None) -> None:
        """Removes only this log's own, since the folder may hold other files."""
        remove_drafts(self._checkpoints, f"{self._log.id}-*.json")
        for file in self._checkpoints.glob(f"{self._log.id}-*.json"):
            if file != but:
                file.unlink()
