"""An append-only log of typed events in SQLite. An event may have a key, by which its latest is looked up."""

import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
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
CREATE TABLE IF NOT EXISTS events (position INTEGER PRIMARY KEY, key TEXT, event TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_key ON events (key);
INSERT INTO log SELECT '{id}', {format} WHERE NOT EXISTS (SELECT * FROM log);
COMMIT;
"""


class UnreadableLogError(Exception):
    pass


class UnwritableLogError(OSError):
    pass


@dataclass(frozen=True)
class LogFormat(Generic[E]):
    version: int
    events: TypeAdapter[E]
    key_of: Callable[[E], str | None]


class EventLog(Generic[E]):
    """It shows the events up to `length`, whatever another process appends meanwhile."""

    def __init__(
        self, database: aiosqlite.Connection, lookups: sqlite3.Connection, form: LogFormat[E], log_id: str, length: int
    ) -> None:
        self._database, self._lookups, self._format = database, lookups, form
        self.id = log_id
        self.length = length

    async def append(self, events: Sequence[E]) -> None:
        """All or none. Once this returns they survive the death of the process; cancelling waits for it."""
        rows = [(self._format.key_of(event), self._format.events.dump_json(event).decode()) for event in events]
        with anyio.CancelScope(shield=True):
            try:
                await self._database.executemany("INSERT INTO events (key, event) VALUES (?, ?)", rows)
                await self._database.commit()
            except sqlite3.OperationalError as error:
                await self._database.rollback()
                raise UnwritableLogError(str(error)) from error
        self.length += len(rows)

    async def read_unkeyed(self, *, after: int = 0) -> AsyncIterator[E]:
        query = "SELECT event FROM events WHERE key IS NULL AND position > ? AND position <= ? ORDER BY position"
        async with self._database.execute(query, (after, self.length)) as rows:
            async for (event,) in rows:
                yield self._format.events.validate_json(event)

    async def read_all(self) -> AsyncIterator[E]:
        query = "SELECT event FROM events WHERE position <= ? ORDER BY position"
        async with self._database.execute(query, (self.length,)) as rows:
            async for (event,) in rows:
                yield self._format.events.validate_json(event)

    def latest(self, key: str) -> E | None:
        """Not async: an indexed read takes less time than handing it to a thread."""
        query = "SELECT event FROM events WHERE key = ? AND position <= ? ORDER BY position DESC LIMIT 1"
        rows = self._lookups.execute(query, (key, self.length)).fetchall()
        return self._format.events.validate_json(rows[0][0]) if rows else None


@asynccontextmanager
async def open_log(path: Path, form: LogFormat[E], *, read_only: bool = False) -> AsyncIterator[EventLog[E]]:
    """Creates the log if there is none. Raises UnreadableLogError for another kind of file or a later format."""
    uri = path.resolve().as_uri()
    async with AsyncExitStack() as stack:
        try:
            database = await aiosqlite.connect(f"{uri}?mode={'ro' if read_only else 'rwc'}", uri=True)
            stack.push_async_callback(_close, database)
            if not read_only:
                await database.executescript(SCHEMA.format(id=uuid4().hex, format=form.version))
            [(log_id, found, length)] = await database.execute_fetchall(
                "SELECT id, format, (SELECT IFNULL(MAX(position), 0) FROM events) FROM log"
            )
            lookups = stack.enter_context(closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)))
        except sqlite3.DatabaseError as error:
            is_full = error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR"))
            raise (UnwritableLogError if is_full else UnreadableLogError)(str(error)) from error
        if found > form.version:
            raise UnreadableLogError(f"a later version wrote it (format {found})")
        yield EventLog(database, lookups, form, log_id, length)


async def _close(database: aiosqlite.Connection) -> None:
    with anyio.CancelScope(shield=True):
        await database.close()
