"""Keeps an append-only log of typed events in SQLite. An event may have a key, by which its latest is looked up."""

import errno
import shutil
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic, TypeVar
from uuid import uuid4

import aiosqlite
import anyio
from pydantic import TypeAdapter, ValidationError

E = TypeVar("E")

NO_ROOM_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN;
CREATE TABLE IF NOT EXISTS log (id TEXT NOT NULL, format INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS events (position INTEGER PRIMARY KEY, key TEXT, event TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_key ON events (key);
INSERT INTO log SELECT '{id}', {format} WHERE NOT EXISTS (SELECT * FROM log);
UPDATE log SET format = {format} WHERE format < {format};
COMMIT;
"""
# SQLite keeps files with these endings beside a log.
COMPANIONS = ("-wal", "-shm", "-journal")
NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR")
# A damaged log may not tell where it ends. So many unreadable events in a row are taken for its end.
LONGEST_GAP = 100_000


class UnreadableLogError(Exception):
    """The file is closed to us, is another program's database, or has a later format."""


class DamagedLogError(UnreadableLogError):
    """The file is no whole database. `surviving_events` gives what is left of it."""


class UnwritableLogError(OSError):
    """The disk took no more."""


def is_lack_of_room(error: BaseException) -> bool:
    return isinstance(error, UnwritableLogError) or (isinstance(error, OSError) and error.errno in NO_ROOM_ERRNOS)


@dataclass(frozen=True)
class LogFormat(Generic[E]):
    version: int
    events: TypeAdapter[E]
    key_of: Callable[[E], str | None]


class EventLog(Generic[E]):
    """A log shows the events up to `length`, whatever another process appends meanwhile."""

    def __init__(
        self, database: aiosqlite.Connection, lookups: sqlite3.Connection, form: LogFormat[E], log_id: str, length: int
    ) -> None:
        self._database = database
        self._lookups = lookups
        self._format = form
        self.id = log_id
        self.length = length

    async def append(self, events: Sequence[E]) -> None:
        """Appends all or none. Once this returns they survive the death of the process; cancelling waits for it."""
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
        """Returns the key's latest event. It is not async, since an indexed read is quicker than a thread."""
        query = "SELECT event FROM events WHERE key = ? AND position <= ? ORDER BY position DESC LIMIT 1"
        rows = self._lookups.execute(query, (key, self.length)).fetchall()
        if not rows:
            return None
        return self._format.events.validate_json(rows[0][0])


@asynccontextmanager
async def open_log(path: Path, form: LogFormat[E], *, read_only: bool = False) -> AsyncIterator[EventLog[E]]:
    """Raises UnreadableLogError, and changes nothing, unless the file is a sound log or is yet to be created.

    Opening for writing creates the log, or raises its format to the current one.
    """
    async with AsyncExitStack() as stack:
        with _as_our_errors():
            if read_only or path.exists():
                check_log(path, form)
            uri = stack.enter_context(_readable(path)) if read_only else f"{path.resolve().as_uri()}?mode=rwc"
            database = await aiosqlite.connect(uri, uri=True)
            stack.push_async_callback(_close, database)
            if not read_only:
                await database.executescript(SCHEMA.format(id=uuid4().hex, format=form.version))
            [(log_id, length)] = await database.execute_fetchall(
                "SELECT id, (SELECT IFNULL(MAX(position), 0) FROM events) FROM log"
            )
            lookups = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
        yield EventLog(database, lookups, form, log_id, length)


def check_log(path: Path, form: LogFormat[E]) -> None:
    """Raises UnreadableLogError unless all of the log is sound, since damage could pass for missing events."""
    with _as_our_errors(), _reading(path) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if not tables:
            raise DamagedLogError("it is empty")
        columns = [name for (name,) in database.execute("SELECT name FROM pragma_table_info('log')")]
        if columns != ["id", "format"] or "events" not in tables:
            raise UnreadableLogError("it is another program's database")
        [(found,)] = database.execute("SELECT MAX(format) FROM log")
        if isinstance(found, int) and found > form.version:
            raise UnreadableLogError(f"a later version wrote it (format {found})")
        if found is None or database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise DamagedLogError("some of its pages are broken")
        if database.execute("SELECT 1 FROM events WHERE NOT json_valid(event)").fetchone():
            raise DamagedLogError("some of its events are broken")


def surviving_events(path: Path, form: LogFormat[E]) -> Iterator[E]:
    """Gives each event that a damaged log still holds whole, in order."""
    query = "SELECT position, CAST(event AS BLOB) FROM events WHERE position >= ? ORDER BY position LIMIT 1"
    with _reading(path) as database:
        database.execute("PRAGMA writable_schema = ON")  # else SQLite refuses a file that is shorter than it says
        position = 1
        gap = 0
        while gap < LONGEST_GAP:
            try:
                row = database.execute(query, (position,)).fetchone()
            except sqlite3.DatabaseError:
                position += 1
                gap += 1
                continue
            if row is None:
                return
            position = max(position, row[0]) + 1
            gap = 0
            with suppress(ValidationError):
                yield form.events.validate_json(row[1] or b"")


def copy_log(path: Path, target: Path) -> None:
    """Makes one file of all that is committed, which a plain copy misses while someone has the log open."""
    with _as_our_errors(), _reading(path) as database, closing(sqlite3.connect(target)) as copy:
        database.backup(copy)


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    with _readable(path) as uri, closing(sqlite3.connect(uri, uri=True)) as database:
        yield database


@contextmanager
def _readable(path: Path) -> Iterator[str]:
    """Gives a URI by which the log can be read, even where SQLite cannot make its files beside it."""
    uri = f"{path.resolve().as_uri()}?mode=ro"
    recent = Path(f"{path.resolve()}-wal")
    if _can_share(uri):
        yield uri
    elif not recent.exists() or recent.stat().st_size == 0:
        yield f"{uri}&immutable=1"
    else:  # an immutable log is read without its latest commits
        with TemporaryDirectory() as folder:
            shutil.copyfile(path, Path(folder, "log"))
            shutil.copyfile(recent, Path(folder, "log-wal"))
            yield f"{Path(folder, 'log').as_uri()}?mode=ro"


def _can_share(uri: str) -> bool:
    try:
        with closing(sqlite3.connect(uri, uri=True)) as database:
            database.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return not error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", *NO_ROOM))
    return True


@contextmanager
def _as_our_errors() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:  # SQLite's message quotes the broken bytes
        raise DamagedLogError("its list of tables is broken") from error
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(NO_ROOM):
            raise UnwritableLogError(str(error)) from error
        if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY")):
            raise UnreadableLogError(str(error)) from error
        raise DamagedLogError(str(error)) from error


async def _close(database: aiosqlite.Connection) -> None:
    with anyio.CancelScope(shield=True):
        await database.close()
