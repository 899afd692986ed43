"""Defines the command `e2eval demo`."""

from pathlib import Path
from typing import Any

from e2eval.commands.base import Exit, settings_of
from e2eval.commands.run import run_and_print
from e2eval.demo import write_demo_project
from e2eval.reports.terminal import print_fix
from e2eval.settings import Settings
from e2eval.settings.flags import takes_settings
from e2eval.strengthening import strengthen
from scoring.report.evaluation import Evaluation

DEMO_DEFAULTS = {"output": Path("reports/demo"), "offline": True}


@takes_settings(DEMO_DEFAULTS, without=("input", "e2edev_root"))
def demo_command(**flags: Any) -> Exit:
    """Score a small shop and its tests, from strong to blind to broken."""
    return run_and_print(on_the_demo(settings_of(flags, DEMO_DEFAULTS)), then=_show_one_fix)


def on_the_demo(settings: Settings) -> Settings:
    return settings.model_copy(update={"input": write_demo_project(settings.output), "e2edev_root": None})


def _show_one_fix(settings: Settings, evaluation: Evaluation) -> None:
    """Shows a fix for the test that misses most, of those that catch anything."""
    survivors = {
        test.record_key: test.mutation.survived for test in evaluation.tests if test.mutation and test.mutation.killed
    }
    if not any(survivors.values()) or not evaluation.complete or settings.shard or settings.max_time:
        return
    print("\nWriting a fix for one weak test, and proving it...", flush=True)
    weakest = max(survivors, key=survivors.__getitem__)
    flags = {"output": settings.output / "strengthened", "tests": weakest, "quiet": True}
    print_fix(strengthen(settings.output, flags, apply=False).result, settings.output)
