"""The commands for work at scale."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import Exit, Switch, settings_of
from e2eval.commands.running import exit_of, print_estimates
from e2eval.errors import InputError
from e2eval.flags import takes_settings
from e2eval.grading import grade, grading_parts
from e2eval.merging import merge
from e2eval.reports.terminal import print_closing_table, print_text
from e2eval.reports.wording import printable
from e2eval.running import Ending
from e2eval.series import named_paths
from e2eval.settings import Settings
from e2eval.studying import study, study_parts
from e2eval.task_folders import write_task_folders

GRADE_DEFAULTS = {
    "output": Path("reports/grade"),
    "judge": "none",
    "mutation": False,
    "coverage": False,
    "experiments": False,
}
STUDY_DEFAULTS = {"output": Path("reports/study"), "coverage": False}
NOT_FOR_SERIES = ("input", "shard", "fail_under")
SELECTION = ("output", "projects", "max_projects", "requirements")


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
    return max(*map(exit_of, endings), Exit.WORK_PENDING if found.outages else Exit.FINISHED)


@takes_settings({"output": Path("tasks")}, without=Settings.model_fields.keys() - set(SELECTION))
def prepare_command(root: Annotated[Path, Parameter(help="An E2EDev folder.")], /, **flags: Any) -> Exit:
    """Write task folders for test writers, with no reference test and no history in them."""
    settings = settings_of({"input": root, **flags}, {"output": Path("tasks")})
    for file in write_task_folders(settings):
        print(f"Left out, as history or tests: {printable(file)}")
    print(f"The task folders are in {settings.output}. Have each one's test_cases filled in.")
    return Exit.FINISHED


def merge_command(
    shards: Annotated[list[Path], Parameter(help="The output folders of runs with --shard.")],
    /,
    *,
    output: Annotated[Path, Parameter(help="The folder for the whole run.")],
) -> Exit:
    """Join the shards of a run."""
    evaluation = merge(shards, output)
    print_closing_table(evaluation, output)
    return exit_of(Ending(evaluation, interrupted=False))
