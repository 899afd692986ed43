"""Lists the runs in a folder from their small files. No event is read for a list."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from e2eval.errors import InputError
from e2eval.reports.files import BASELINE, MANIFEST
from e2eval.run.baselines import read_snapshot
from e2eval.run.folder import LOG_FILE, is_running, require_sound_log
from e2eval.run.progress import PROGRESS_FILE, ProgressNote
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
    problem: str | None = None
    """This says why its log cannot be read, and gives the cure."""


def run_folders(root: Path) -> dict[str, Path]:
    """Returns the runs' folders by name. A sweep's variants lie one level deeper than other runs."""
    folders = [log.parent for depth in range(3) for log in root.glob("[!.]*/" * depth + LOG_FILE)]
    return {folder.relative_to(root).as_posix(): folder for folder in folders}


def listed_runs(root: Path) -> list[ListedRun]:
    """Returns the runs, the latest first."""
    runs = (_listed(name, folder) for name, folder in run_folders(root).items())
    return sorted(runs, key=lambda run: run.started_at, reverse=True)


def _listed(name: str, folder: Path) -> ListedRun:
    run = ListedRun(name, datetime.fromtimestamp(folder.stat().st_mtime, UTC).astimezone(), None)
    with suppress(OSError, ValidationError):
        progress = ProgressNote.model_validate_json((folder / PROGRESS_FILE).read_bytes())
        if is_running(folder):
            return run._replace(progress=progress)
    if not is_running(folder):
        run = run._replace(problem=_problem(folder, state_of_log(folder)))
    if (folder / PROGRESS_FILE).exists():  # it was killed, and its reports are of an earlier start
        return run
    with suppress(OSError, ValidationError, InputError):
        started_at = Manifest.model_validate_json((folder / MANIFEST).read_bytes()).started_at.astimezone()
        if run.problem:  # its figures could lead to no report
            return run._replace(started_at=started_at)
        return ListedRun(name, started_at, None, *_summary(folder / BASELINE, (folder / BASELINE).stat().st_mtime_ns))
    return run


def state_of_log(folder: Path) -> object:
    """Returns a value that changes whenever the log does."""
    files = (file.stat() for file in (folder / LOG_FILE, folder / f"{LOG_FILE}-wal") if file.exists())
    return tuple((file.st_size, file.st_mtime_ns) for file in files if file.st_size)


@lru_cache(maxsize=1000)
def _problem(folder: Path, _state_of_its_log: object) -> str | None:
    try:
        require_sound_log(folder)
    except InputError as error:
        return str(error)
    return None


@lru_cache(maxsize=1000)
def _summary(baseline: Path, _changed_at: int) -> tuple[str, Overview]:
    snapshot = read_snapshot(baseline)
    projects = sorted({test.project_id for test in snapshot.tests})
    subject = ", ".join(projects[:3])
    if len(projects) > 3:
        subject += f" and {len(projects) - 3} more"
    return subject, overview_of(snapshot)
