"""Lets a Python program run e2eval."""

from pathlib import Path
from typing import Any

from e2eval.errors import InputError
from e2eval.run.wiring import run
from e2eval.settings import load_settings
from scoring.report.evaluation import Evaluation


def evaluate(path: str | Path, *, config: str | Path | None = None, **settings: Any) -> Evaluation:
    """Does what `e2eval run PATH` does, and returns the report that it writes.

    The settings are the flags, with underscores: `evaluate(root, max_projects=2, offline=True)`. Progress is
    shown only with `quiet=False`. Raises InputError before anything runs, or KeyboardInterrupt once an
    interrupted run has written its reports. At a budget, or if something outside failed, the
    report's `complete` is False.
    """
    chosen = load_settings({"input": path, **settings}, config=config, defaults={"quiet": True})
    if chosen.dry_run:
        raise InputError("dry_run gives no report to return. Use `e2eval run --dry-run`.")
    evaluation, interrupted = run(chosen, always_reports=True)
    if interrupted:
        raise KeyboardInterrupt
    return evaluation
