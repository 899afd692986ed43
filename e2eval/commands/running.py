"""The commands that run tests."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import Exit, gate, settings_of
from e2eval.demo import write_demo_project
from e2eval.errors import InputError
from e2eval.estimating import estimate
from e2eval.flags import takes_settings
from e2eval.reports.terminal import print_closing_table, print_estimate, print_fix, print_sweep
from e2eval.running import Ending, run
from e2eval.series import Part
from e2eval.settings import Settings
from e2eval.strengthening import strengthen
from e2eval.sweeping import read_variants, sweep
from sandbox.mutation.operators import OPERATORS
from scoring.report.evaluation import Evaluation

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
SWEEP_OUTPUT = Path("reports/sweep")
DEMO_DEFAULTS = {"output": Path("reports/demo"), "offline": True}


@takes_settings({})
def run_command(
    path: Annotated[
        Path | None, Parameter(help="A Behave project, an E2EDev folder, WebTestPilot tasks, or a CSV or JSONL file.")
    ] = None,
    /,
    **flags: Any,
) -> Exit:
    """Score the tests at PATH."""
    if path and "input" in flags:
        raise InputError(f"Both {path} and --input {flags['input']} were given. Drop one.")
    return _run(settings_of({"input": path, **flags} if path else flags, {}))


@takes_settings(DEMO_DEFAULTS, without=("input", "e2edev_root"))
def demo_command(**flags: Any) -> Exit:
    """Score a small shop and its tests, from strong to blind to broken."""
    return _run(_on_the_demo(settings_of(flags, DEMO_DEFAULTS)), then=_show_one_fix)


@takes_settings(ORIGINAL_DEFAULTS)
def original_command(**flags: Any) -> Exit:
    settings = settings_of(flags, ORIGINAL_DEFAULTS | ({"input": ORIGINAL_INPUT} if ORIGINAL_INPUT.exists() else {}))
    return _run(settings if settings.input or settings.e2edev_root else _on_the_demo(settings))


@takes_settings({"output": SWEEP_OUTPUT})
def sweep_command(
    file: Annotated[Path, Parameter(help="Settings in TOML, with a [variants.NAME] table for each variant.")],
    /,
    **flags: Any,
) -> Exit:
    """Run variants of the settings under one budget, and show them side by side."""
    variants = read_variants(file, flags, {"output": SWEEP_OUTPUT})
    shared = next(iter(variants.values()))
    if shared.dry_run:
        return print_estimates({name: Part(settings) for name, settings in variants.items()})
    found, endings = sweep(variants)
    if not shared.quiet:
        print_sweep(found, shared.output)
    return max(map(exit_of, endings))


def print_estimates(parts: Mapping[str, Part]) -> Exit:
    for name, part in parts.items():
        print(f"{name}, as if it ran alone:")
        print_estimate(estimate(part.in_the_shared_run, part.inventory))
    return Exit.FINISHED


def _on_the_demo(settings: Settings) -> Settings:
    return settings.model_copy(update={"input": write_demo_project(settings.output), "e2edev_root": None})


def _show_one_fix(settings: Settings, evaluation: Evaluation) -> None:
    """For the test that misses most, of those that catch anything."""
    weak = {t.record_key: t.mutation.survived for t in evaluation.tests if t.mutation and t.mutation.killed}
    if any(weak.values()) and evaluation.complete and not (settings.shard or settings.max_time):
        print("\nWriting a fix for one weak test, and proving it...", flush=True)
        flags = {"output": settings.output / "strengthened", "tests": max(weak, key=weak.__getitem__), "quiet": True}
        print_fix(strengthen(settings.output, flags, apply=False).result, settings.output)


def _run(settings: Settings, then: Callable[[Settings, Evaluation], None] | None = None) -> Exit:
    if settings.dry_run:
        print_estimate(estimate(settings))
        return Exit.FINISHED
    ending = run(settings)
    if not settings.quiet:
        print_closing_table(ending.evaluation, settings.output)
        if then:
            then(settings, ending.evaluation)
    return exit_of(ending)


def exit_of(ending: Ending) -> Exit:
    failed = gate(ending.evaluation.gate_failures)
    if ending.interrupted:
        return Exit.INTERRUPTED
    return Exit.WORK_PENDING if ending.evaluation.run_health.outages else failed
