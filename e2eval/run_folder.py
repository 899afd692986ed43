"""The event log in an output folder, and when it may be replaced."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from actors.events import EVENTS, LOG_FORMAT, Event
from actors.state import State, fold
from bus.journal import Journal
from bus.log import UnreadableLogError, open_log
from e2eval.errors import InputError
from e2eval.reports.files import MANIFEST, RUN_FILES

LOG_FILE = "events.sqlite"


@asynccontextmanager
async def open_journal(folder: Path, *, resume: bool) -> AsyncIterator[Journal[State, Event]]:
    """Without `resume`, a finished run's log makes way for an empty one. An unfinished run's never does."""
    with _claim(folder):
        if not resume:
            async with _open(folder) as earlier:
                if earlier.state.is_unfinished:
                    raise InputError(
                        f"{folder} holds an unfinished run. Add --resume to go on with it, or choose another --output."
                    )
            (folder / LOG_FILE).unlink()
        async with _open(folder) as journal:
            yield journal


def _claim(folder: Path) -> AbstractContextManager[object]:
    """The system lets go of the lock when its process dies, however it does."""
    if not any((folder / name).exists() for name in (LOG_FILE, MANIFEST)):
        for file in (folder / name for name in RUN_FILES if (folder / name).exists()):
            raise InputError(f"{file} is not from a run, and would be overwritten. Choose another --output.")
    try:
        for name in ("checkpoints", "projects"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        return FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"Another run is using {folder}. Wait for it, or choose another --output.") from error
    except OSError as error:
        raise InputError(f"Cannot write to {error.filename}: {error.strerror}. Choose another --output.") from error


@asynccontextmanager
async def _open(folder: Path) -> AsyncIterator[Journal[State, Event]]:
    async with AsyncExitStack() as stack:
        try:
            log = await stack.enter_async_context(open_log(folder / LOG_FILE, EVENTS, format_version=LOG_FORMAT))
        except UnreadableLogError as error:
            raise InputError(f"Cannot use {folder / LOG_FILE}: {error}. Choose another --output.") from error
        journal = Journal[State, Event](log, State(), fold, folder / "checkpoints")
        await journal.catch_up()
        yield journal
