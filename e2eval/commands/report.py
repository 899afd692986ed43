"""Defines the command `e2eval report`."""

from e2eval.commands.base import Exit, Run
from e2eval.reports.terminal import print_closing_table
from e2eval.run.reading import rewrite_reports


def report_command(run: Run, /) -> Exit:
    """Write a run's reports from its log, as far as it has got."""
    reported, is_running = rewrite_reports(run)
    print_closing_table(reported.run, run, is_running=is_running)
    return Exit.FINISHED
