"""Defines the commands `e2eval study` and `e2eval study prepare`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import NOT_FOR_SERIES, Exit, exit_of, settings_of
from e2eval.commands.estimates import print_estimates
from e2eval.reports.terminal import print_text
from e2eval.reports.wording import printable
from e2eval.run.series import named_paths
from e2eval.settings import Settings
from e2eval.settings.flags import takes_settings
from e2eval.studies.study import study, study_parts
from e2eval.studies.task_folders import write_task_folders

STUDY_DEFAULTS = {"output": Path("reports/study"), "coverage": False}
SELECTION = ("output", "projects", "max_projects", "requirements")


@takes_settings(STUDY_DEFAULTS, without=NOT_FOR_SERIES)
def study_command(
    arms: Annotated[
        list[str], Parameter(help="Sets of tests, as for `run`, or NAME=PATH. --e2edev-root is the reference.")
    ],
    /,
    **flags: Any,
) -> Exit:
    """Compare sets of tests that were written for the same requirements."""
    settings = settings_of(flags, STUDY_DEFAULTS)
    parts, reference = study_parts(named_paths(arms), settings)
    if settings.dry_run:
        return print_estimates(parts)
    found, endings = study(parts, reference)
    if not settings.quiet:
        print_text("study", study=found, folder=settings.output)
    exits = [exit_of(ending) for ending in endings]
    if found.outages:
        exits.append(Exit.WORK_PENDING)
    return max(exits)


@takes_settings({"output": Path("tasks")}, without=Settings.model_fields.keys() - set(SELECTION))
def prepare_command(root: Annotated[Path, Parameter(help="An E2EDev folder.")], /, **flags: Any) -> Exit:
    """Write task folders for test writers, with no reference test and no history in them."""
    settings = settings_of({"input": root, **flags}, {"output": Path("tasks")})
    for file in write_task_folders(settings):
        print(f"Left out, as history or tests: {printable(file)}")
    print(f"The task folders are in {settings.output}. Have each one's test_cases filled in.")
    return Exit.FINISHED
