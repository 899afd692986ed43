"""Tells the dashboard what it must know of a run's log, and reads each log only once for that."""

import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from actors.log.events import LOG
from bus.log import DamagedLogError, open_log
from e2eval.errors import InputError
from e2eval.run.event_loop import result_of
from e2eval.run.folder import LOG_FILE, read_state

LATEST_START = """
SELECT json_extract(event, '$.at') FROM events
WHERE key IS NULL AND json_extract(event, '$.kind') = 'run_started' ORDER BY position DESC LIMIT 1
"""


class LastStart(NamedTuple):
    at: datetime
    mode: str
    since: str | None
    is_partial: bool
    """It is a shard, or has --quick."""


class LogProblem(NamedTuple):
    is_damage: bool
    message: str
    """It is one line, and gives the cure."""


def state_of(*files: Path) -> object:
    """Returns a value that changes whenever one of the files does. An empty file counts as none."""
    state = []
    for file in files:
        with suppress(FileNotFoundError):
            status = file.stat()
            if status.st_size:
                state.append((file.name, status.st_size, status.st_mtime_ns))
    return tuple(state)


def state_of_log(folder: Path) -> object:
    return state_of(folder / LOG_FILE, folder / f"{LOG_FILE}-wal")


def examine(folder: Path) -> LastStart | LogProblem:
    """Reads every event of a run that is not going, since damage can lie in any of them."""
    return _examined(folder, state_of_log(folder))


@lru_cache(maxsize=1000)
def _examined(folder: Path, _state_of_its_log: object) -> LastStart | LogProblem:
    try:
        return result_of(partial(_read_all, folder))
    except InputError as error:
        return LogProblem(isinstance(error.__cause__, DamagedLogError), str(error))
    except (sqlite3.DatabaseError, ValidationError):
        # `--resume` is no sure cure here, since it mends only what the check on opening finds.
        cure = "Run its tests again with another --output"
        return LogProblem(True, f"{folder / LOG_FILE} is damaged: some of its events are broken. {cure}.")


async def _read_all(folder: Path) -> LastStart:
    async with read_state(folder) as state:
        started = state.current
    async with open_log(folder / LOG_FILE, LOG, read_only=True) as log:
        async for _event in log.read_all():
            pass
    is_partial = started.scope.is_quick or started.inventory.shard is not None
    return LastStart(started.at, started.scope.mode, started.config.get("since"), is_partial)


def start_of_going_run(folder: Path) -> datetime | None:
    """Asks for one row. This log changes all the time, and opening it in the usual way checks the whole file."""
    uri = f"{(folder / LOG_FILE).resolve().as_uri()}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as database:
        for (at,) in database.execute(LATEST_START):
            return datetime.fromisoformat(at)
    return None
