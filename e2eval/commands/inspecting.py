"""The commands that look into a run."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from e2eval.commands.base import Exit, Run, Switch
from e2eval.inspecting import inspect_run, report_on, rewrite_reports
from e2eval.replaying import replay
from e2eval.reports.terminal import print_closing_table, print_status, print_text

TestKey = Annotated[str, Parameter(help="A test's key, or its end, such as 2::1.")]


def status_command(run: Run, /) -> Exit:
    """Say how far a run is, what it has spent and what is left."""
    reported, is_running = inspect_run(run)
    print_status(reported.run, is_running)
    return Exit.FINISHED


def report_command(run: Run, /) -> Exit:
    """Write a run's reports from its log, as far as it has got."""
    reported, is_running = rewrite_reports(run)
    print_closing_table(reported.run, run, is_running=is_running)
    return Exit.FINISHED


def explain_command(run: Run, test: TestKey, /) -> Exit:
    """Show how a test's score came about."""
    print_text("explanation", test=report_on(run, test), folder=run)
    return Exit.FINISHED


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


def serve_command(
    runs: Annotated[Path, Parameter(help="A folder of runs, or one run.")] = Path("reports"),
    /,
    *,
    port: Annotated[int, Parameter(help="0 takes any free one.", validator=validators.Number(gte=0, lt=2**16))] = 8765,
    labels: Annotated[Path | None, Parameter(help="Where to keep your labels, if not in RUNS/labels.json.")] = None,
) -> Exit:
    """Browse, follow, compare and label runs, on this machine only."""
    from e2eval.dashboard.server import serve  # no other command should pay for importing a web server

    serve(runs, port, labels or runs / "labels.json")
    return Exit.FINISHED
