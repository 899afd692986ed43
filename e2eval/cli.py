"""The `e2eval` and `test-evaluator` commands."""

import gc
import io
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, NoReturn

from cyclopts import App, CycloptsError, Parameter, validators

from e2eval.calibrating import calibration_report
from e2eval.demo import DEMO_LABELS, write_demo_project
from e2eval.errors import CannotWriteError, InputError
from e2eval.estimating import estimate
from e2eval.flags import takes_settings
from e2eval.inspecting import inspect_run
from e2eval.reports.terminal import print_calibration, print_closing_table, print_estimate, print_status
from e2eval.reports.wording import printable
from e2eval.running import run
from e2eval.settings import Settings, load_settings
from sandbox.mutation.operators import OPERATORS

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
DEMO_DEFAULTS = {"output": Path("reports/demo"), "offline": True}


class Exit(IntEnum):
    FINISHED = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    WORK_PENDING = 3
    INTERRUPTED = 130


def _app(name: str, description: str) -> App:
    return App(name=name, help=description, version=lambda: version("e2eval"), help_format="plaintext")


e2eval = _app("e2eval", "Tells you whether your end-to-end tests are any good.")
test_evaluator = _app("test-evaluator", "`e2eval run` with the defaults of the original test-evaluator.")
original_calibrate = _app("test-evaluator-calibrate", "`e2eval calibrate --json`, with the original's default files.")


@e2eval.command(name="run")
@takes_settings({})
def run_command(
    path: Annotated[
        Path | None, Parameter(help="An E2EDev folder, a CSV or JSONL file, or one project's JSON.")
    ] = None,
    /,
    **flags: Any,
) -> Exit:
    """Score the tests at PATH."""
    if path and "input" in flags:
        raise InputError(f"Both {path} and --input {flags['input']} were given. Drop one.")
    return _run(_settings({"input": path, **flags} if path else flags, {}))


@e2eval.command(name="demo")
@takes_settings(DEMO_DEFAULTS, without=("input", "e2edev_root"))
def demo_command(**flags: Any) -> Exit:
    """Score a small shop and its tests, from strong to blind to broken."""
    return _run(_on_the_demo(_settings(flags, DEMO_DEFAULTS)))


Run = Annotated[Path, Parameter(help="A run's output folder.")]


@e2eval.command(name="status")
def status_command(run: Run, /) -> Exit:
    """Say how far a run is, what it has spent and what is left."""
    print_status(*inspect_run(run))
    return Exit.FINISHED


@e2eval.command(name="report")
def report_command(run: Run, /) -> Exit:
    """Write a run's reports from its log, as far as it has got."""
    evaluation, is_running = inspect_run(run, write=True)
    print_closing_table(evaluation, run, is_running=is_running)
    return Exit.FINISHED


@test_evaluator.default
@takes_settings(ORIGINAL_DEFAULTS)
def original_command(**flags: Any) -> Exit:
    settings = _settings(flags, ORIGINAL_DEFAULTS | ({"input": ORIGINAL_INPUT} if ORIGINAL_INPUT.exists() else {}))
    return _run(settings if settings.input or settings.e2edev_root else _on_the_demo(settings))


@Parameter(name="*", negative=())
@dataclass(frozen=True, kw_only=True)
class CalibrationFlags:
    golden: Path | None = None
    """The label file. Without it, the demo's labels, which are model-labelled."""
    evaluation: list[Path] | None = None
    """A run's folder or evaluation.json. Give it once for each judge to compare."""
    dataset: Path | None = None
    """Without --evaluation: the tests for the rules judge to review. Without it, the demo."""
    min_kappa: Annotated[float | None, Parameter(validator=validators.Number(gte=-1, lte=1))] = None
    """Exit 1 unless each judge and agent has this kappa, over 30 labels or more."""
    json: bool = False
    """Print JSON instead of text."""


@e2eval.command(name="calibrate")
def calibrate_command(*, flags: CalibrationFlags | None = None) -> Exit:
    """Measure how far a judge agrees with labels."""
    flags = flags or CalibrationFlags()
    report = calibration_report(flags.golden or DEMO_LABELS, flags.evaluation or (), flags.dataset)
    if flags.json:
        print(report.model_dump_json(indent=2))
    else:
        print_calibration(report)
    gate = flags.min_kappa
    failures = [(group, why) for group in report.groups if gate is not None and (why := group.why_below(gate))]
    for group, why in failures:
        print(f"Gate failed for {group.agent}, judged by {group.judge}: {why}.", file=sys.stderr)
    return Exit.GATE_FAILED if failures else Exit.FINISHED


@original_calibrate.default
def original_calibrate_command(*, flags: CalibrationFlags | None = None) -> Exit:
    flags = flags or CalibrationFlags()
    golden = flags.golden or (ORIGINAL_LABELS if ORIGINAL_LABELS.exists() else None)
    dataset = flags.dataset or (ORIGINAL_INPUT if golden and ORIGINAL_INPUT.exists() else None)
    return calibrate_command(flags=replace(flags, golden=golden, dataset=dataset, json=True))


def _settings(flags: dict[str, Any], defaults: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in flags.items() if name != "config"}
    return load_settings(given, config=flags.get("config"), defaults=defaults)


def _on_the_demo(settings: Settings) -> Settings:
    return settings.model_copy(update={"input": write_demo_project(settings.output / "input"), "e2edev_root": None})


def _run(settings: Settings) -> Exit:
    if settings.dry_run:
        print_estimate(estimate(settings))
        return Exit.FINISHED
    evaluation, interrupted = run(settings)
    if not settings.quiet:
        print_closing_table(evaluation, settings.output)
    if interrupted:
        return Exit.INTERRUPTED
    return Exit.WORK_PENDING if evaluation.run_health.outages else Exit.FINISHED


def _main(app: App) -> Callable[[], NoReturn]:
    def main() -> NoReturn:
        gc.freeze()  # else each full collection walks all the imported modules again
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            sys.exit(app(exit_on_error=False, print_error=False, result_action="return_value"))
        except (InputError, CycloptsError) as error:
            print(f"{app.name[0]}: {printable(error, 1000)}", file=sys.stderr)
            sys.exit(Exit.BAD_INPUT)
        except CannotWriteError as error:
            print(f"{app.name[0]}: {error}", file=sys.stderr)
            sys.exit(Exit.WORK_PENDING)
        except KeyboardInterrupt:
            sys.exit(Exit.INTERRUPTED)

    return main


main = _main(e2eval)
main_as_test_evaluator = _main(test_evaluator)
main_as_test_evaluator_calibrate = _main(original_calibrate)
