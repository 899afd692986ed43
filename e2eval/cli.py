"""The `e2eval` and `test-evaluator` commands."""

import gc
import io
import sys
from collections.abc import Callable, Mapping
from enum import IntEnum
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, NoReturn

from cyclopts import App, CycloptsError, Parameter

from e2eval.demo import write_demo_project
from e2eval.errors import InputError
from e2eval.flags import takes_settings
from e2eval.reports.terminal import print_closing_table
from e2eval.reports.wording import printable
from e2eval.running import run
from e2eval.settings import Settings, load_settings

ORIGINAL_DEFAULTS = {"mode": "basic", "mutation": False, "max_mutants": 30, "max_mutants_per_project": 30}
ORIGINAL_INPUT = Path("e2edev_sample.csv")
DEMO_DEFAULTS = {"output": Path("reports/demo"), "offline": True}


class Exit(IntEnum):
    FINISHED = 0
    BAD_INPUT = 2
    WORK_PENDING = 3
    INTERRUPTED = 130


def _app(name: str, description: str) -> App:
    return App(name=name, help=description, version=lambda: version("e2eval"), help_format="plaintext")


e2eval = _app("e2eval", "Tells you whether your end-to-end tests are any good.")
test_evaluator = _app("test-evaluator", "`e2eval run` with the defaults of the original test-evaluator.")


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


@test_evaluator.default
@takes_settings(ORIGINAL_DEFAULTS)
def original_command(**flags: Any) -> Exit:
    settings = _settings(flags, ORIGINAL_DEFAULTS | ({"input": ORIGINAL_INPUT} if ORIGINAL_INPUT.exists() else {}))
    return _run(settings if settings.input or settings.e2edev_root else _on_the_demo(settings))


def _settings(flags: dict[str, Any], defaults: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in flags.items() if name != "config"}
    return load_settings(given, config=flags.get("config"), defaults=defaults)


def _on_the_demo(settings: Settings) -> Settings:
    return settings.model_copy(update={"input": write_demo_project(settings.output / "input"), "e2edev_root": None})


def _run(settings: Settings) -> Exit:
    evaluation, interrupted = run(settings)
    if not settings.quiet:
        print_closing_table(evaluation, settings.output)
    if interrupted:
        return Exit.INTERRUPTED
    return Exit.FINISHED if evaluation.complete else Exit.WORK_PENDING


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
        except KeyboardInterrupt:
            sys.exit(Exit.INTERRUPTED)

    return main


main = _main(e2eval)
main_as_test_evaluator = _main(test_evaluator)
