"""Lists the runs in a folder. Their figures come from their small files, so no run is scored for a list."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from e2eval.dashboard.logs import LastStart, LogProblem, examine, start_of_going_run, state_of
from e2eval.errors import InputError
from e2eval.reports.files import BASELINE, MANIFEST
from e2eval.run.baselines import read_snapshot
from e2eval.run.folder import LOG_FILE, is_running
from e2eval.run.progress import PROGRESS_FILE, ProgressNote
from scoring.comparing.overview import Overview, overview_of

# Asking whether a run is going takes its lock for a moment, so two requests could take each other for a run.
ASKING = Lock()


class Manifest(BaseModel):
    started_at: datetime
    complete: bool
    gate_failures: list[str] | None = None


class GateOfEvaluation(BaseModel):
    gate_failures: list[str] = []


class Subject(NamedTuple):
    """Only runs that agree in all of this have figures that can stand on one line."""

    projects: tuple[str, ...]
    mode: str
    judge: str
    has_mutants: bool


class Results(NamedTuple):
    complete: bool = False
    gate_failures: Sequence[str] = ()
    overview: Overview | None = None
    subject: Subject | None = None


class ListedRun(NamedTuple):
    name: str
    started_at: datetime | None
    is_going: bool = False
    progress: ProgressNote | None = None
    since: str | None = None
    results: Results = Results()
    problem: LogProblem | None = None

    @property
    def can_be_compared(self) -> bool:
        return not (self.is_going or self.problem or self.since)


def run_folders(root: Path) -> dict[str, Path]:
    """Returns the runs' folders by name. A sweep's variants lie one level deeper than other runs."""
    folders = {}
    for depth in (1, 2):
        for log in root.glob("[!.]*/" * depth + LOG_FILE):
            folders[log.parent.relative_to(root).as_posix()] = log.parent
    if (root / LOG_FILE).exists():
        name = root.resolve().name
        if name in folders:
            name = root.resolve().as_posix()
        folders[name] = root
    return folders


def listed_runs(root: Path) -> list[ListedRun]:
    """Returns the runs, those that are going first, and then the latest."""
    runs = (listed_run(name, folder) for name, folder in run_folders(root).items())
    return sorted(runs, key=_recency, reverse=True)


def _recency(run: ListedRun) -> tuple[bool, float]:
    return run.is_going, run.started_at.timestamp() if run.started_at else 0


def trends(runs: Sequence[ListedRun]) -> dict[Subject, list[ListedRun]]:
    """Groups the complete runs that are alike, each group's oldest first."""
    alike = defaultdict(list)
    for run in runs:
        if run.results.complete and run.results.subject:
            alike[run.results.subject].append(run)
    return {subject: sorted(group, key=_recency) for subject, group in alike.items() if len(group) > 1}


def listed_run(name: str, folder: Path) -> ListedRun:
    with ASKING:
        is_going = is_running(folder)
    if is_going:
        return _going_run(name, folder)
    found = examine(folder)
    if isinstance(found, LogProblem):
        manifest = _manifest(folder)
        return ListedRun(name, manifest.started_at if manifest else None, problem=found)
    results = _results(folder, found, state_of(folder / MANIFEST, folder / BASELINE))
    return ListedRun(name, found.at, since=found.since, results=results)


def _going_run(name: str, folder: Path) -> ListedRun:
    try:
        progress = ProgressNote.model_validate_json((folder / PROGRESS_FILE).read_bytes())
    except (OSError, ValidationError):  # it is starting, or writing its reports
        progress = None
    return ListedRun(name, start_of_going_run(folder), is_going=True, progress=progress)


def _manifest(folder: Path) -> Manifest | None:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (OSError, ValidationError):
        return None


@lru_cache(maxsize=1000)
def _results(folder: Path, start: LastStart, _state_of_its_files: object) -> Results:
    manifest = _manifest(folder)
    if manifest is None or manifest.started_at != start.at:  # a stopped run leaves the reports of an earlier start
        return Results()
    try:
        gate_failures = manifest.gate_failures
        if gate_failures is None:  # an earlier release wrote the manifest
            gate_failures = GateOfEvaluation.model_validate_json(
                (folder / "evaluation.json").read_bytes()
            ).gate_failures
        if start.since:  # it has only some tests and mutants, and so no totals
            return Results(manifest.complete, gate_failures)
        snapshot = read_snapshot(folder / BASELINE)
    except (OSError, ValidationError, InputError):
        return Results()
    if start.is_partial:
        return Results(manifest.complete, gate_failures, overview_of(snapshot))
    projects = tuple(sorted({test.project_id for test in snapshot.tests}))
    subject = Subject(projects, start.mode, snapshot.judge, has_mutants=any(snapshot.mutants.values()))
    return Results(manifest.complete, gate_failures, overview_of(snapshot), subject)
