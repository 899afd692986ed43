"""Defines the commands of the original test-evaluator, with its defaults."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from e2eval.commands.base import Exit, settings_of
from e2eval.commands.calibrate import CalibrationFlags, calibrate_command
from e2eval.commands.demo import on_the_demo
from e2eval.commands.run import run_and_print
from e2eval.settings.flags import takes_settings
from sandbox.targets.javascript.operators import OPERATORS

ORIGINAL_DEFAULTS = {
    "mode": "basic",
    "mutation": False,
    "mutation_operators": tuple(OPERATORS)[:9],
    "coverage": False,
    "max_mutants": 30,
    "max_mutants_per_project": 30,
    "judge": "none",
    "timeout": 45,
    "runtime_retries": 1,
}
ORIGINAL_INPUT = Path("e2edev_sample.csv")
ORIGINAL_LABELS = Path("calibration/golden_basic_v1.json")


@takes_settings(ORIGINAL_DEFAULTS)
def original_command(**flags: Any) -> Exit:
    defaults = dict(ORIGINAL_DEFAULTS)
    if ORIGINAL_INPUT.exists():
        defaults["input"] = ORIGINAL_INPUT
    settings = settings_of(flags, defaults)
    if not (settings.input or settings.e2edev_root):
        settings = on_the_demo(settings)
    return run_and_print(settings)


def original_calibrate_command(*, flags: CalibrationFlags | None = None) -> Exit:
    flags = flags or CalibrationFlags()
    golden = flags.golden
    if golden is None and ORIGINAL_LABELS.exists():
        golden = ORIGINAL_LABELS
    dataset = flags.dataset
    if dataset is None and golden and ORIGINAL_INPUT.exists():
        dataset = ORIGINAL_INPUT
    return calibrate_command(flags=replace(flags, golden=golden, dataset=dataset, json=True))
