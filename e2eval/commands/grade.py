"""Defines the command `e2eval grade`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import NOT_FOR_SERIES, Exit, Switch, exit_of, settings_of
from e2eval.commands.estimates import print_estimates
from e2eval.errors import InputError
from e2eval.reports.terminal import print_text
from e2eval.run.series import named_paths
from e2eval.settings.flags import takes_settings
from e2eval.studies.grade import grade, grading_parts

GRADE_DEFAULTS = {
    "output": Path("reports/grade"),
    "judge": "none",
    "mutation": False,
    "coverage": False,
    "experiments": False,
}


@takes_settings(GRADE_DEFAULTS, without=(*NOT_FOR_SERIES, "mode"))
def grade_command(
    apps: Annotated[list[str], Parameter(help="Folders with an application for each project, or NAME=FOLDER.")],
    /,
    *,
    official: Annotated[
        Switch, Parameter(help="As E2EDev's runner: leave missing ones out, and shorten sleeps.")
    ] = False,
    reference: Annotated[Path | None, Parameter(help="A run of the benchmark, to show which tests to trust.")] = None,
    **flags: Any,
) -> Exit:
    """Run the benchmark's tests against generated applications."""
    settings = settings_of(flags, GRADE_DEFAULTS)
    if settings.e2edev_root is None:
        raise InputError("The tests come from the benchmark. Give its folder as --e2edev-root.")
    parts, trusted = grading_parts(named_paths(apps), settings, reference, official=official)
    if settings.dry_run:
        return print_estimates(parts)
    found, endings = grade(parts, trusted, official=official)
    if not settings.quiet:
        print_text("grade", grade=found, folder=settings.output)
    return max(map(exit_of, endings))
