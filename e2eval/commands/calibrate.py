"""Defines the command `e2eval calibrate`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from e2eval.commands.base import Exit
from e2eval.demo import DEMO_LABELS
from e2eval.reports.terminal import print_text
from e2eval.studies.calibration import calibration_report
from scoring.model.reviews import Status


@Parameter(name="*", negative=())
@dataclass(frozen=True, kw_only=True)
class CalibrationFlags:
    golden: Path | None = None
    """The label file. Without it, the demo's labels, which are model-labelled."""
    evaluation: list[Path] | None = None
    """A run's folder or evaluation.json. Give it once for each judge to compare. Without it, the labels' own runs."""
    dataset: Path | None = None
    """Without --evaluation: the tests for the rules judge to review. If no label names a run either, the demo."""
    min_kappa: Annotated[float | None, Parameter(validator=validators.Number(gte=-1, lte=1))] = None
    """Exit 1 unless each judge and agent has this kappa, over 30 labels or more."""
    json: bool = False
    """Print JSON instead of text."""


def calibrate_command(*, flags: CalibrationFlags | None = None) -> Exit:
    """Measure how far a judge agrees with labels."""
    flags = flags or CalibrationFlags()
    report = calibration_report(flags.golden or DEMO_LABELS, flags.evaluation or (), flags.dataset)
    if report.judged_the_demo:
        print("Judged the demo's tests. For your own, give --evaluation or --dataset.", file=sys.stderr)
    if flags.json:
        print(report.model_dump_json(indent=2))
    else:
        print_text("calibration", report=report, verdicts=[Status.PASS, Status.WARNING, Status.FAIL, Status.UNKNOWN])
    if flags.min_kappa is None:
        return Exit.FINISHED
    ending = Exit.FINISHED
    for group in report.groups:
        if why := group.why_below(flags.min_kappa):
            print(f"Gate failed for {group.agent}, judged by {group.judge}: {why}.", file=sys.stderr)
            ending = Exit.GATE_FAILED
    return ending
