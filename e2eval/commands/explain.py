"""Defines the command `e2eval explain`."""

from e2eval.commands.base import Exit, Run, TestKey
from e2eval.reports.terminal import print_text
from e2eval.run.reading import report_on


def explain_command(run: Run, test: TestKey, /) -> Exit:
    """Show how a test's score came about."""
    print_text("explanation", test=report_on(run, test), folder=run)
    return Exit.FINISHED
