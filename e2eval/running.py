"""One start of a run: wires the actors to the bus, lets them work, and writes the reports."""

import signal
import sys
import threading
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from importlib.util import find_spec
from typing import Any, NamedTuple

import anyio
from anyio.abc import TaskStatus

from actors.baseline_runner import BaselineRunner
from actors.browsers import Browsers
from actors.coordinator import Coordinator
from actors.coverage_collector import CoverageCollector
from actors.events import Event, RunEnded, RunStarted
from actors.mutation_generator import MutationGenerator
from actors.mutation_runner import MutationRunner
from actors.planning import score
from actors.source_modeller import SourceModeller
from actors.state import State
from actors.static_verifier import StaticVerifier
from bus.actor import Actor
from bus.broker import Bus
from bus.journal import Journal
from e2eval.inputs.inventory import read_inventory
from e2eval.judging import judge_actors
from e2eval.progress import progress_display
from e2eval.reports.files import write_reports
from e2eval.run_folder import open_journal
from e2eval.settings import Settings
from e2eval.starting import find_browser, following, start_event
from sandbox.chrome import Installation
from scoring.report.evaluation import Evaluation


class Ending(NamedTuple):
    evaluation: Evaluation
    interrupted: bool


def run(settings: Settings) -> Ending:
    inventory = read_inventory(settings)
    installation = find_browser(settings) if inventory.applications else None
    options = {"use_uvloop": find_spec("uvloop") is not None}
    return anyio.run(
        _run, settings, start_event(settings, inventory, installation), installation, backend_options=options
    )


async def _run(settings: Settings, started: RunStarted, installation: Installation | None) -> Ending:
    async with open_journal(settings.output, resume=settings.resume) as journal:
        started = following(started, journal.state.started)
        await journal.record([started])
        interrupted = True
        async with anyio.create_task_group() as tasks:
            await tasks.start(_cancel_on_signal, tasks.cancel_scope)
            await _work(journal, settings, installation)
            interrupted = False
            tasks.cancel_scope.cancel()
        evaluation = score(journal.state)
        await journal.record([RunEnded(start=started.start, at=datetime.now(UTC), complete=evaluation.complete)])
        write_reports(settings.output, evaluation, journal.state)
        journal.checkpoint()
    return Ending(evaluation, interrupted)


async def _work(journal: Journal[State, Event], settings: Settings, installation: Installation | None) -> None:
    bus, conditions = Bus(), journal.state.current.browser
    coordinator = Coordinator(bus, journal, workers=settings.workers, model_calls=settings.model_concurrency)
    actors: list[Actor[Any]] = [StaticVerifier(bus), SourceModeller(bus), MutationGenerator(bus)]
    async with AsyncExitStack() as stack:
        actors += await judge_actors(bus, settings, journal.state.current.model, stack)
        if installation and conditions:
            browsers = Browsers(installation, conditions, size=settings.workers, retries=settings.runtime_retries)
            await stack.enter_async_context(browsers)
            actors += [
                BaselineRunner(bus, browsers, settings.output),
                CoverageCollector(bus, browsers),
                MutationRunner(bus, browsers),
            ]
        tasks = await stack.enter_async_context(anyio.create_task_group())
        stack.callback(bus.close)
        for actor in actors:
            tasks.start_soon(actor.run)
        if not settings.quiet:
            tasks.start_soon(progress_display(bus, settings.log_format).run)
        await coordinator.run()


async def _cancel_on_signal(scope: anyio.CancelScope, *, task_status: TaskStatus[None]) -> None:
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        task_status.started()
        return
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        task_status.started()
        async for _ in signals:
            scope.cancel()
