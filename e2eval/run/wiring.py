"""Carries out one start of a run: wires the actors to the bus, lets them work, and writes the reports."""

import sys
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import anyio

from actors.coordinator import Coordinator, Notice
from actors.log.events import Event, RunEnded, RunStarted
from actors.log.state import State
from actors.log.store import Store
from actors.planning.pictures import picture_jobs
from actors.planning.plan import score
from actors.work.baseline_runner import BaselineRunner
from actors.work.coverage_collector import CoverageCollector
from actors.work.instrumented_copies import InstrumentedCopies
from actors.work.mutation_generator import MutationGenerator
from actors.work.mutation_runner import MutationRunner
from actors.work.source_mirror import SourceMirror
from actors.work.source_modeller import SourceModeller
from actors.work.source_reader import SourceReader
from actors.work.static_verifier import StaticVerifier
from actors.work.suite_runner import SuiteRunner
from actors.work.workers import Workers
from bus.actor import Actor
from bus.broker import Bus
from bus.budget import Stopwatch
from bus.journal import Journal
from e2eval.errors import AGAIN
from e2eval.files.owned_folder import OwnedFolder
from e2eval.project.machine import require_the_application
from e2eval.reports.files import foresee_reports, write_reports
from e2eval.run.commentary import progress_display
from e2eval.run.event_loop import result_of
from e2eval.run.folder import CHECKPOINTS, open_journal, owned, refuse_folder_of_a_series
from e2eval.run.history import requiring
from e2eval.run.judges import judge_actors
from e2eval.run.progress import ProgressFile
from e2eval.run.start import Start, following, on_snapshots, prepare, with_notices
from e2eval.run.stopping import ReportsAbandoned, Stop
from e2eval.settings import Settings
from sandbox.applications.snapshots import patched_snapshot, snapshots_in, snapshots_of
from scoring.model.applications import Application
from scoring.model.extra_work import ExtraWork, PatchedTests
from scoring.model.inventory import Inventory
from scoring.report.evaluation import Evaluation


class Ending(NamedTuple):
    evaluation: Evaluation
    interrupted: bool


def run(
    settings: Settings,
    inventory: Inventory | None = None,
    extra_work: Sequence[ExtraWork] = (),
    *,
    always_reports: bool = False,
    required_mutants: Mapping[str, Collection[str]] | None = None,
    patched: PatchedTests | None = None,
) -> Ending:
    """Raises KeyboardInterrupt if it is stopped before the work starts, or with no time for the reports."""
    began = time.monotonic()
    folder = owned(settings.output, settings.inputs)
    folder.require_free()
    refuse_folder_of_a_series(folder.path)
    start = prepare(settings, inventory, extra_work)
    if required_mutants:
        start = start._replace(event=requiring(start.event, required_mutants))
    start = start._replace(event=start.event.model_copy(update={"patched": patched}))
    settings = settings.model_copy(update={"workers": start.workers})
    is_part_of_larger_work = inventory is not None or bool(settings.shard)
    start = start._replace(takes_pictures=bool(start.event.mutation) and not is_part_of_larger_work)
    with (
        folder.in_use(_how_to_go_on(settings)),
        snapshots_of(start.event.inventory.applications, settings.output) as snapshots,
    ):
        foresee_reports(folder, start.event.inventory, start.event.config)
        if start.machine and start.machine.host:  # this resets the application's data, so it needs the lock
            start = with_notices(start, require_the_application(settings, start.machine))
        subfolders = [CHECKPOINTS, "projects"]
        if start.machine:
            subfolders += Store.FOLDERS
        folder.make_folders(subfolders)
        work = partial(_run, folder, settings, on_snapshots(start, snapshots), began, always_reports=always_reports)
        ending = result_of(work, use_uvloop=find_spec("uvloop") is not None)
    if ending is None:
        with suppress(OSError):  # the terminal may be closed
            print(
                f"Stopped before the reports were written. Finished work is kept: `e2eval report {folder.path}` "
                f"writes them. To go on, {_how_to_go_on(settings)}.",
                file=sys.stderr,
            )
        raise KeyboardInterrupt
    return ending


def _how_to_go_on(settings: Settings) -> str:
    """Series and strengthenings always resume, and `strengthen` has no such flag."""
    return AGAIN if settings.resume else "add --resume"


async def _run(
    folder: OwnedFolder, settings: Settings, start: Start, began: float, *, always_reports: bool
) -> Ending | None:
    """Returns None if a stop left no time for the reports."""
    stop = Stop(always_reports=always_reports)
    async with open_journal(folder, resume=settings.resume) as journal:
        with stop.listening():
            started = following(start.event, journal.state)
            bus = Bus()
            await journal.record([started])
            folder.note(ran_here=True)
            coordinator = _coordinator(bus, journal, settings)
            with stop.work, anyio.move_on_after(_time_for_work(settings, len(started.inventory.tests), began)) as timer:
                await _work(bus, coordinator, journal.state, settings, start)
            budgets_spent = list(coordinator.budgets_spent)
            if timer.cancelled_caught:
                budgets_spent.append("--max-time")
            ended = RunEnded(
                start=started.start,
                at=datetime.now(UTC),
                complete=False,
                budgets_spent=tuple(budgets_spent),
                jobs_run=coordinator.jobs_run,
            )
            evaluation = await _report(folder, settings, journal, ended, stop)
    if evaluation is None:
        return None
    return Ending(evaluation, stop.is_asked)


async def _report(
    folder: OwnedFolder, settings: Settings, journal: Journal[State, Event], ended: RunEnded, stop: Stop
) -> Evaluation | None:
    try:
        with stop.may_abandon():
            evaluation = score(journal.state, ended.budgets_spent)
        await journal.record([ended.model_copy(update={"complete": evaluation.complete})])
        with stop.may_abandon():
            write_reports(folder, evaluation, journal.state, _how_to_go_on(settings))
    except ReportsAbandoned:
        return None
    journal.checkpoint()
    return evaluation


def _time_for_work(settings: Settings, tests: int, began: float) -> float | None:
    """Some of the time is kept for starting Python, and for writing the reports."""
    if settings.max_time is None:
        return None
    kept_back = min(settings.max_time / 4, 3 + tests / 25)
    # Even tests that were never analysed take time to report.
    kept_back = max(kept_back, min(settings.max_time / 2, tests / 400))
    return settings.max_time - kept_back - (time.monotonic() - began)


def _coordinator(bus: Bus, journal: Journal[State, Event], settings: Settings) -> Coordinator:
    budgets = {"--runtime-budget": settings.runtime_budget, "--mutation-budget": settings.mutation_budget}
    stopwatches = {flag: Stopwatch(seconds) for flag, seconds in budgets.items() if seconds is not None}
    return Coordinator(
        bus, journal, workers=settings.workers, model_calls=settings.model_concurrency, stopwatches=stopwatches
    )


def analysts(bus: Bus) -> list[Actor[Any]]:
    return [StaticVerifier(bus), SourceModeller(bus), SourceReader(bus), MutationGenerator(bus)]


def _patched_snapshots(started: RunStarted, output: Path) -> dict[str, Application]:
    application = started.inventory.served_application
    if not (application and started.patched and started.patched.folder):
        return {}
    tests = started.patched.inventory.tests
    files = {path: Path(started.patched.folder, path) for test in tests for path in test.project.files}
    return {tests[0].project_id: patched_snapshot(application, files, output)}


async def _work(bus: Bus, coordinator: Coordinator, state: State, settings: Settings, start: Start) -> None:
    actors = analysts(bus)
    store = Store(settings.output)
    async with AsyncExitStack() as stack:
        actors += await judge_actors(bus, settings, state, coordinator.record, stack)
        if start.machine and state.current.browser:
            state.snapshots = dict(start.snapshots)
            stack.callback(state.snapshots.clear)  # reports name the user's own folders
            state.patched_snapshots = _patched_snapshots(state.current, settings.output)
            for body in start.responses:
                store.keep_response(body)
            store.responses.mkdir(exist_ok=True)
            browsers = Workers(
                start.machine, state.current.browser, store, size=settings.workers, retries=settings.runtime_retries
            )
            await stack.enter_async_context(browsers)
            copies = InstrumentedCopies(browsers, snapshots_in(settings.output))
            actors += [
                SourceMirror(bus, store),
                SuiteRunner(bus, browsers),
                BaselineRunner(bus, browsers, store),
                CoverageCollector(bus, browsers, copies),
                MutationRunner(bus, browsers, copies, store),
            ]
        tasks = await stack.enter_async_context(anyio.create_task_group())
        stack.callback(bus.close)
        for actor in actors:
            tasks.start_soon(actor.run)
        tasks.start_soon(ProgressFile(bus, state, settings.output).run)
        if not settings.quiet:
            tasks.start_soon(progress_display(bus, state, settings.log_format).run)
        for warning in start.notices:
            bus.publish(Notice(warning))
        await coordinator.run(picture_jobs if start.takes_pictures else None)
