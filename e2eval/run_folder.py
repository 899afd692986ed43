"""The event log in an output folder: who may write it, and when it may be replaced."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout

from actors.events import LOG, Event
from actors.state import Answers, State, fold
from actors.store import Store
from bus.files import DRAFTS
from bus.journal import Journal, Shelf
from bus.log import UnreadableLogError, open_log
from e2eval.errors import InputError
from e2eval.reports.files import BASELINE, FOR_OTHER_TOOLS, MANIFEST, PAGE, RUN_FILES, TABLES

LOG_FILE = "events.sqlite"
LOCK_FILE = ".lock"
SHARED_RUN = ".shared"
# `e2eval status` holds the lock for a moment, to see whether a run does.
SECONDS_FOR_THE_LOCK = 0.5


@asynccontextmanager
async def open_journal(folder: Path, *, resume: bool) -> AsyncIterator[Journal[State, Event]]:
    """Without `resume`, a finished run's log makes way for an empty one. An unfinished run's never does."""
    with _claim(folder):
        for draft in folder.rglob(DRAFTS):  # of a start that was killed
            draft.unlink(missing_ok=True)
        if not resume:
            async with _open(folder) as earlier:
                if earlier.state.is_unfinished:
                    raise InputError(
                        f"{folder} holds an unfinished run. Add --resume to go on with it, or choose another --output."
                    )
            for file in folder.glob(f"{LOG_FILE}*"):
                if file.name.removeprefix(LOG_FILE) in ("", "-wal", "-shm"):
                    file.unlink()
            Store(folder).clear()
        async with _open(folder) as journal:
            yield journal


@asynccontextmanager
async def read_state(folder: Path) -> AsyncIterator[State]:
    """As the log stands now, even while a run writes to it."""
    if not (folder / LOG_FILE).is_file():
        raise InputError(f"{folder} is no folder with {LOG_FILE} in it. Give the --output folder of a run.")
    async with _open(folder, read_only=True) as journal:
        if journal.state.started is None:
            raise InputError(f"The run in {folder} has not started yet. Try again once it has.")
        yield journal.state


def is_running(folder: Path) -> bool:
    with suppress(OSError):
        try:
            with FileLock(folder / LOCK_FILE).acquire(blocking=False):
                return False
        except Timeout:
            return True
    return False


def _claim(folder: Path) -> AbstractContextManager[object]:
    """The system lets go of the lock when its process dies, however it does."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder as --output.")
    if (folder / SHARED_RUN).is_dir() and not (folder / LOG_FILE).exists():
        raise InputError(f"{folder} holds a sweep, study, grading or strengthening. Choose another --output.")
    if not any((folder / name).exists() for name in (LOG_FILE, MANIFEST)):
        for file in (
            folder / name
            for name in (*RUN_FILES, PAGE, BASELINE, *FOR_OTHER_TOOLS, *TABLES)
            if (folder / name).exists()
        ):
            raise InputError(f"{file} is not from a run, and would be overwritten. Choose another --output.")
    try:
        for name in ("checkpoints", "projects"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        return FileLock(folder / LOCK_FILE).acquire(timeout=SECONDS_FOR_THE_LOCK)
    except Timeout as error:
        raise InputError(f"Another run is using {folder}. Wait for it, or choose another --output.") from error
    except OSError as error:
        raise InputError(f"Cannot write to {error.filename}: {error.strerror}. Choose another --output.") from error


@asynccontextmanager
async def _open(folder: Path, *, read_only: bool = False) -> AsyncIterator[Journal[State, Event]]:
    async with AsyncExitStack() as stack:
        try:
            log = await stack.enter_async_context(open_log(folder / LOG_FILE, LOG, read_only=read_only))
        except UnreadableLogError as error:
            raise InputError(f"Cannot use {folder / LOG_FILE}: {error}. Choose another folder.") from error
        journal = Journal[State, Event](log, State(), fold, folder / "checkpoints")
        await journal.catch_up()
        journal.state.answers = cast(Answers, Shelf(log.latest))
        yield journal
