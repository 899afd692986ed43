"""The Python API."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.inputs.text import read_text
from e2eval.running import run
from e2eval.settings import load_settings
from scoring.report.evaluation import SCHEMA_VERSION, Evaluation


def evaluate(path: str | Path, *, config: str | Path | None = None, **settings: Any) -> Evaluation:
    """Does what `e2eval run PATH` does, and returns the report that it writes.

    The settings are the flags, with underscores: `evaluate(root, max_projects=2, offline=True)`. Progress is
    shown only with `quiet=False`. Raises InputError before anything runs, or KeyboardInterrupt after the
    reports of an interrupted run are written. At a budget, or if something outside failed, the
    report's `complete` is False.
    """
    chosen = load_settings({"input": path, **settings}, config=config, defaults={"quiet": True})
    if chosen.dry_run:
        raise InputError("dry_run gives no report to return. Use `e2eval run --dry-run`.")
    evaluation, interrupted = run(chosen)
    if interrupted:
        raise KeyboardInterrupt
    return evaluation


def load_evaluation(path: str | Path) -> Evaluation:
    """Reads an `evaluation.json`, given the file or its run's folder."""
    file = Path(path, "evaluation.json") if Path(path).is_dir() else Path(path)
    try:
        evaluation = Evaluation.model_validate_json(read_text(file))
    except ValidationError as error:
        location, problem = first_problem(error)
        place = ".".join(map(str, location))
        raise InputError(f"{file}: {place}: {problem}. Give a report that this version of e2eval wrote.") from error
    if evaluation.schema_version > SCHEMA_VERSION:
        raise InputError(f"{file}: a later e2eval wrote it (schema {evaluation.schema_version}). Upgrade to read it.")
    return evaluation
