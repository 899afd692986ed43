"""Decides who may write a run's log, when that may be replaced, and what becomes of a damaged one."""

import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import cast

from actors.log.events import LOG, Answer, Event, RunEnded, RunStarted
from actors.log.state import Answers, State, fold
from actors.log.store import Store
from bus.journal import Journal, LoggedAnswers
from bus.log import COMPANIONS, DamagedLogError, UnreadableLogError, check_log, copy_log, open_log, surviving_events
from e2eval.errors import InputError
from e2eval.files.owned_folder import Content, OwnedFolder
from e2eval.run.released_folders import LOG_FILE as LOG_FILE
from e2eval.run.released_folders import SHARED_RUN as SHARED_RUN
from e2eval.run.released_folders import mirrored_files, released_files

CHECKPOINTS = "checkpoints"
EVENTS_AT_ONCE = 500


def owned(folder: Path, inputs: Sequence[Path] = ()) -> OwnedFolder:
    return OwnedFolder(folder, released_files, inputs)


def is_running(folder: Path) -> bool:
    return owned(folder).is_in_use


def refuse_folder_of_a_series(folder: Path) -> None:
    if (folder / SHARED_RUN).is_dir() and not (folder / LOG_FILE).exists():
        raise InputError(f"{folder} holds a sweep, study, grading or strengthening. Choose another --output.")


def refuse_folder_of_a_run(folder: Path) -> None:
    if (folder / LOG_FILE).exists() and not (folder / SHARED_RUN).is_dir():
        raise InputError(f"{folder} holds a single run. Choose another --output.")


@asynccontextmanager
async def open_journal(folder: OwnedFolder, *, resume: bool) -> AsyncIterator[Journal[State, Event]]:
    """Opens the log of a folder that is in use, for writing.

    Without `resume`, a finished run's log makes way for an empty one. An unfinished run's never does.
    """
    store = Store(folder.path)
    if not os.path.lexists(folder.path / LOG_FILE):
        _remove_companions(folder)
    elif resume:
        await _mend(folder)
    else:
        await _clear(folder)
    store.remove_drafts()
    folder.note(changing=[LOG_FILE])
    if not (folder.path / LOG_FILE).exists():  # it comes into place whole, since an empty file counts as damaged
        empty_log = await new_log(folder, iter(()))
        empty_log.rename(folder.path / LOG_FILE)
    mirrored = mirrored_files(folder.path)
    try:
        async with journal_in(folder.path) as journal:
            yield journal
    finally:
        written = mirrored_files(folder.path) - mirrored
        if written:
            folder.note(written=[file.relative_to(folder.path).as_posix() for file in written])


@asynccontextmanager
async def read_state(folder: Path) -> AsyncIterator[State]:
    """Gives the state as the log stands now, even while a run writes to it."""
    require_log(folder)
    async with journal_in(folder, read_only=True) as journal:
        if journal.state.started is None:
            cure = "Try again once it has" if is_running(folder) else "Start it again, with --resume"
            raise InputError(f"The run in {folder} has not started yet. {cure}.")
        yield journal.state


def require_log(folder: Path) -> None:
    if not (folder / LOG_FILE).is_file():
        raise InputError(f"{folder} is no folder with {LOG_FILE} in it. Give the --output folder of a run.")


@asynccontextmanager
async def journal_in(folder: Path, *, read_only: bool = False) -> AsyncIterator[Journal[State, Event]]:
    async with AsyncExitStack() as stack:
        with _explaining_log_errors(folder):
            log = await stack.enter_async_context(open_log(folder / LOG_FILE, LOG, read_only=read_only))
        journal = Journal[State, Event](log, State(), fold, folder / CHECKPOINTS)
        await journal.catch_up()
        journal.state.answers = cast(Answers, LoggedAnswers(log.latest))
        yield journal


def log_files(folder: Path) -> Iterator[tuple[str, Content]]:
    """Gives copies of the log and of the files that its events name. The log comes last, as it does in a run."""
    yield from stored_files(folder)
    yield LOG_FILE, partial(copy_log, folder / LOG_FILE)


def stored_files(folder: Path) -> Iterator[tuple[str, Content]]:
    for file in Store(folder).files():
        yield file.relative_to(folder).as_posix(), partial(shutil.copyfile, file)


@contextmanager
def _explaining_log_errors(folder: Path) -> Iterator[None]:
    """Turns an unreadable log into one line, whose advice is sure to lead on."""
    file = folder / LOG_FILE
    try:
        yield
    except DamagedLogError as error:
        if not _had_a_log(folder):
            raise InputError(f"{file} is no log of e2eval's. Move it away, or give another folder.") from error
        cure = f"To save what is left and go on, run its tests again with --output {folder} --resume"
        raise InputError(f"{file} is damaged: {error}. {cure}.") from error
    except UnreadableLogError as error:
        raise InputError(f"Cannot use {file}: {error}. Give another folder.") from error


def _had_a_log(folder: Path) -> bool:
    return LOG_FILE in owned(folder).ledger().files or any(folder.glob(f"{CHECKPOINTS}/{'[0-9a-f]' * 32}-*.json"))


def _remove_companions(folder: OwnedFolder) -> None:
    """SQLite would take the files beside a log that is gone for the next one's."""
    names = [f"{LOG_FILE}{ending}" for ending in COMPANIONS]
    if not _had_a_log(folder.path):
        folder.foresee(names)
    for name in names:
        (folder.path / name).unlink(missing_ok=True)


async def _clear(folder: OwnedFolder) -> None:
    async with journal_in(folder.path, read_only=True) as earlier:
        if earlier.state.is_unfinished:
            raise InputError(
                f"{folder.path} holds an unfinished run. Add --resume to go on with it, or choose another --output."
            )
    folder.note(changing=[LOG_FILE])
    earlier.remove_checkpoints()
    (folder.path / LOG_FILE).unlink()
    _remove_companions(folder)
    Store(folder.path).clear()
    folder.write([], outdated=lambda name: name.startswith("mirrors/"))


async def _mend(folder: OwnedFolder) -> None:
    """Puts a damaged log aside, and a new one with its surviving events in its place."""
    file = folder.path / LOG_FILE
    with _explaining_log_errors(folder.path):
        try:
            check_log(file, LOG)
            return
        except DamagedLogError:
            if not _had_a_log(folder.path):
                raise
    saved = await new_log(folder, _worth_keeping(surviving_events(file, LOG)))
    names = (file.with_name(f"events.damaged-{number}.sqlite") for number in count(1))
    aside = next(name for name in names if not any(folder.path.glob(f"{name.name}*")))
    for ending in ("", *COMPANIONS):
        if Path(f"{file}{ending}").exists():
            Path(f"{file}{ending}").rename(f"{aside}{ending}")
    saved.rename(file)
    print(
        f"{file} was damaged, and is kept as {aside.name}. The events that were still whole are saved. "
        "Lost work is done again, and lost spending no longer counts against a cap.",
        file=sys.stderr,
    )


async def new_log(folder: OwnedFolder, events: Iterator[Event]) -> Path:
    """Returns a log of the events, in one file that is ready to be moved into place."""
    scratch = folder.scratch()
    async with open_log(scratch / LOG_FILE, LOG) as log:
        while batch := list(islice(events, EVENTS_AT_ONCE)):
            await log.append(batch)
    copy_log(scratch / LOG_FILE, scratch / "whole")  # on a full disk, closing leaves commits beside the log
    return scratch / "whole"


def _worth_keeping(events: Iterator[Event]) -> Iterator[Event]:
    """An answer must not be of a later start than the log knows, or no new answer could ever replace it."""
    start = 0
    for event in events:
        if isinstance(event, RunStarted):
            start = event.start
        if isinstance(event, Answer):
            if not event.provisional:
                yield event.model_copy(update={"start": min(event.start, start)})
        elif not isinstance(event, RunEnded):
            yield event
