"""Defines the command `e2eval replay`."""

from typing import Annotated

from cyclopts import Parameter

from e2eval.commands.base import Exit, Run, Switch, TestKey
from e2eval.reports.terminal import print_text
from e2eval.run.replay import replay


def replay_command(
    run: Run,
    test: TestKey,
    /,
    *,
    mutant: Annotated[str | None, Parameter(help="A mutant's id, or its start, to switch on.")] = None,
    headless: Annotated[bool, Parameter(help="--no-headless shows the browser, and pauses before each step.")] = True,
    offline: Annotated[Switch, Parameter(help="Stay offline, even if the run was not.")] = False,
) -> Exit:
    """Run one test again as it was, with or without a mutant. The run's log stays as it is."""
    replayed = replay(run, test, mutant, headless=headless, offline=offline)
    print_text("replay", replayed=replayed, folder=run)
    return Exit.WORK_PENDING if replayed.run.outage else Exit.FINISHED
