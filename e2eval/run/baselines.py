"""Reads one side of a comparison: a run's folder, its `evaluation.json`, or a baseline file."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.files.text import read_text
from e2eval.inputs.evaluation import load_evaluation
from e2eval.run.folder import LOG_FILE
from e2eval.run.reading import read_run
from scoring.comparing.baseline import SNAPSHOT_VERSION, Snapshot, snapshot_of
from scoring.report.evaluation import Evaluation


class Heading(BaseModel):
    version: int = 0
    run_id: str | None = None


def read_snapshot(path: Path) -> Snapshot:
    """A folder's log goes first, since a run that was killed leaves the reports of an earlier start."""
    if path.is_dir():
        has_only_reports = (path / "evaluation.json").exists() and not (path / LOG_FILE).exists()
        if has_only_reports:
            return _whole(path, load_evaluation(path))
        return _whole(path, read_run(path).reported.run)
    text = read_text(path)
    try:
        heading = Heading.model_validate_json(text)
        if heading.version > SNAPSHOT_VERSION:
            raise InputError(f"{path}: a later e2eval wrote it (version {heading.version}). Upgrade to read it.")
        if heading.run_id:
            return _whole(path, load_evaluation(path))
        return Snapshot.model_validate_json(text)
    except ValidationError as error:
        location, problem = first_problem(error)
        said = ": ".join(filter(None, [str(path), ".".join(map(str, location)), problem]))
        raise InputError(f"{said}. Give a run's folder, or a file from `e2eval export`.") from error


def _whole(path: Path, evaluation: Evaluation) -> Snapshot:
    if evaluation.since:
        raise InputError(f"{path}: a run with --since has only some tests and mutants. Give a run without --since.")
    return snapshot_of(evaluation)
