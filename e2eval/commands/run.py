"""Defines the command `e2eval run`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import Exit, exit_of, settings_of
from e2eval.commands.estimates import print_estimate
from e2eval.errors import InputError
from e2eval.reports.terminal import print_closing_table
from e2eval.run.estimate import estimate
from e2eval.run.wiring import run
from e2eval.settings import Settings
from e2eval.settings.flags import takes_settings
from scoring.report.evaluation import Evaluation


@takes_settings({})
def run_command(
    path: Annotated[
        Path | None,
        Parameter(
            help="A Playwright Test, pytest or Behave project, an E2EDev folder, WebTestPilot tasks, CSV or JSONL."
        ),
    ] = None,
    /,
    **flags: Any,
) -> Exit:
    """Score the tests at PATH."""
    if path and "input" in flags:
        raise InputError(f"Both {path} and --input {flags['input']} were given. Drop one.")
    if path:
        flags = {"input": path, **flags}
    return run_and_print(settings_of(flags, {}))


def run_and_print(settings: Settings, then: Callable[[Settings, Evaluation], None] | None = None) -> Exit:
    if settings.dry_run:
        print_estimate(estimate(settings))
        return Exit.FINISHED
    ending = run(settings)
    if not settings.quiet:
        print_closing_table(ending.evaluation, settings.output)
        if then:
            then(settings, ending.evaluation)
    return exit_of(ending)
