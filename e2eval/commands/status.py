"""Defines the command `e2eval status`."""

from e2eval.commands.base import Exit, Run
from e2eval.reports.terminal import print_status
from e2eval.run.reading import read_run


def status_command(run: Run, /) -> Exit:
    """Say how far a run is, what it has spent and what is left."""
    reported, is_running = read_run(run)
    print_status(reported.run, is_running)
    return Exit.FINISHED
