"""An append-only log of typed events in SQLite."""

import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Generic, TypeVar
from uuid import uuid4

import aiosqlite
import anyio
from pydantic import TypeAdapter

E = TypeVar("E")

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN;
CREATE TABLE IF NOT EXISTS log (id TEXT NOT NULL, format INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS events (position INTEGER PRIMARY KEY, event TEXT NOT NULL);
INSERT INTO log SELECT '{id}', {format} WHERE NOT EXISTS (SELECT * FROM log);
COMMIT;
"""


class UnreadableLogError(Exception):
    pass


class EventLog(Generic[E]):
    def __init__(self, database: aiosqlite.Connection, events: TypeAdapter[E], log_id: str, length: int) -> None:
        self._database, self._events = database, events
        self.id = log_id
        self.length = length

    async def append(self, events: Sequence[E]) -> None:
        """All or none. Once this returns they survive the death of the process; cancelling waits for it."""
        rows = [(self._events.dump_json(event).decode(),) for event in events]
        with anyio.CancelScope(shield=True):
            await self._database.executemany("INSERT INTO events (event) VALUES (?)", rows)
            await self._database.commit()
        self.length += len(rows)

    async def read(self, *, after: int = 0) -> AsyncIterator[E]:
        query = "SELECT event FROM events WHERE position > ? ORDER BY position"
        async with self._database.execute(query, (after,)) as rows:
            async for (event,) in rows:
                yield self._events.validate_json(event)


@asynccontextmanager
async def open_log(path: Path, events: TypeAdapter[E], *, format_version: int) -> AsyncIterator[EventLog[E]]:
    """Creates the log if there is none. Raises UnreadableLogError for another kind of file or a later format."""
    async with AsyncExitStack() as stack:
        try:
            database = await aiosqlite.connect(path, iter_chunk_size=1000)
            stack.push_async_callback(_close, database)
            await database.executescript(SCHEMA.format(id=uuid4().hex, format=format_version))
            [(log_id, found, length)] = await database.execute_fetchall(
                "SELECT id, format, (SELECT IFNULL(MAX(position), 0) FROM events) FROM log"
            )
        except sqlite3.DatabaseError as error:
            raise UnreadableLogError(str(error)) from error
        if found > format_version:
            raise UnreadableLogError(f"a later version wrote it (format {found})")
        yield EventLog(database, events, log_id, length)


async def _close(database: aiosqlite.Connection) -> None:
    with anyio.CancelScope(shield=True):
        await database.close()
