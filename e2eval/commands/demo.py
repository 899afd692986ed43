"""Defines the command `e2eval demo`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import Exit, settings_of
from e2eval.commands.run import run_and_print
from e2eval.demo import write_demo_project, write_served_project
from e2eval.reports.terminal import print_fix
from e2eval.settings import Settings
from e2eval.settings.flags import MAIN, takes_settings
from e2eval.strengthening import strengthen
from scoring.report.evaluation import Evaluation

DEMO_DEFAULTS = {"output": Path("reports/demo"), "offline": True}
SERVED_DEFAULTS = {**DEMO_DEFAULTS, "output": Path("reports/demo-served")}
SERVED_HELP = "Score a shop with a Python server, whose code is mutated too. Writes to reports/demo-served."


@takes_settings(DEMO_DEFAULTS, without=("input", "e2edev_root"))
def demo_command(
    *,
    served: Annotated[bool, Parameter(help=SERVED_HELP, negative=(), show_default=False, group=MAIN)] = False,
    **flags: Any,
) -> Exit:
    """Score a small shop and its tests, from strong to blind to broken."""
    if served:
        return run_and_print(_on_the_served_demo(flags), then=_show_fix_of_a_loose_check)
    return run_and_print(on_the_demo(settings_of(flags, DEMO_DEFAULTS)), then=_show_one_fix)


def on_the_demo(settings: Settings) -> Settings:
    return settings.model_copy(update={"input": write_demo_project(settings.output), "e2edev_root": None})


def _on_the_served_demo(flags: dict[str, Any]) -> Settings:
    """The settings are read twice, since the project's own `e2eval.toml` lies in the output folder that they name."""
    project = write_served_project(settings_of(flags, SERVED_DEFAULTS).output)
    return settings_of({**flags, "input": project, "e2edev_root": None}, SERVED_DEFAULTS)


def _show_one_fix(settings: Settings, evaluation: Evaluation) -> None:
    """Shows a fix for the test that misses most, of those that catch anything."""
    survivors = {
        test.record_key: test.mutation.survived for test in evaluation.tests if test.mutation and test.mutation.killed
    }
    _show_fix_of_the_weakest(settings, evaluation, survivors)


def _show_fix_of_a_loose_check(settings: Settings, evaluation: Evaluation) -> None:
    """Shows a fix for the test that lets most faults pass in the very text that it checks, if it catches anything."""
    survivors = {}
    for test in evaluation.tests:
        if test.mutation and test.mutation.killed:
            let_pass = [survivor for survivor in test.mutation.survivors if survivor.is_in_checked_text]
            survivors[test.record_key] = len(let_pass)
    _show_fix_of_the_weakest(settings, evaluation, survivors)


def _show_fix_of_the_weakest(settings: Settings, evaluation: Evaluation, survivors: dict[str, int]) -> None:
    if not any(survivors.values()) or not evaluation.complete or settings.shard or settings.max_time:
        return
    print("\nWriting a fix for one weak test, and proving it...", flush=True)
    weakest = max(survivors, key=survivors.__getitem__)
    flags = {"output": settings.output / "strengthened", "tests": weakest, "quiet": True}
    print_fix(strengthen(settings.output, flags, apply=False).result, settings.output)
