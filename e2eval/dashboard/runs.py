"""The runs in a folder, as their small files tell of them. No event is read for a list."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import anyio
from pydantic import BaseModel, ValidationError

from actors.events import LOG
from bus.log import UnreadableLogError, open_log
from e2eval.errors import InputError
from e2eval.inputs.snapshots import read_snapshot
from e2eval.progress import PROGRESS_FILE, ProgressNote
from e2eval.reports.files import BASELINE, MANIFEST
from e2eval.run_folder import LOG_FILE, is_running
from scoring.comparing.overview import Overview, overview_of


class Manifest(BaseModel):
    started_at: datetime


class ListedRun(NamedTuple):
    name: str
    started_at: datetime
    progress: ProgressNote | None
    subject: str = ""
    """Runs of the same projects make a trend."""
    overview: Overview | None = None


def run_folders(root: Path) -> dict[str, Path]:
    """By name. A sweep's variants lie one level deeper than other runs."""
    folders = [log.parent for depth in range(3) for log in root.glob("[!.]*/" * depth + LOG_FILE)]
    return {folder.relative_to(root).as_posix(): folder for folder in folders}


def listed_runs(root: Path) -> list[ListedRun]:
    """The latest first."""
    runs = (_listed(name, folder) for name, folder in run_folders(root).items())
    return sorted(runs, key=lambda run: run.started_at, reverse=True)


def _listed(name: str, folder: Path) -> ListedRun:
    run = ListedRun(name, datetime.fromtimestamp(folder.stat().st_mtime, UTC).astimezone(), None)
    with suppress(OSError, ValidationError):
        progress = ProgressNote.model_validate_json((folder / PROGRESS_FILE).read_bytes())
        return run._replace(progress=progress if is_running(folder) else None)  # else it was killed
    with suppress(OSError, ValidationError, InputError):
        started_at = Manifest.model_validate_json((folder / MANIFEST).read_bytes()).started_at.astimezone()
        if not _is_readable(folder / LOG_FILE, state_of_log(folder)):  # its figures could lead to no report
            return run._replace(started_at=started_at)
        return ListedRun(name, started_at, None, *_summary(folder / BASELINE, (folder / BASELINE).stat().st_mtime_ns))
    return run


def state_of_log(folder: Path) -> object:
    """It changes whenever the log does."""
    files = (file.stat() for file in (folder / LOG_FILE, folder / f"{LOG_FILE}-wal") if file.exists())
    return tuple((file.st_size, file.st_mtime_ns) for file in files if file.st_size)


@lru_cache(maxsize=1000)
def _is_readable(log: Path, _state: object) -> bool:
    async def opens() -> bool:
        with suppress(UnreadableLogError):
            async with open_log(log, LOG, read_only=True):
                return True
        return False

    return anyio.run(opens)


@lru_cache(maxsize=1000)
def _summary(baseline: Path, _changed_at: int) -> tuple[str, Overview]:
    snapshot = read_snapshot(baseline)
    projects = sorted({test.project_id for test in snapshot.tests})
    return ", ".join(projects[:3]) + (f" and {len(projects) - 3} more" if projects[3:] else ""), overview_of(snapshot)
