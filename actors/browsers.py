"""The workers that all browser jobs share, and when a job is tried again."""

from typing import Self

import anyio

from actors.events import BrowserConditions
from actors.jobs import Trial
from bus.limits import Pool
from sandbox.chrome import Installation
from sandbox.runner.protocol import MEASURE_TOOLBAR, Chrome, Instrument, Job, Report
from sandbox.worker import Worker
from scoring.runs import Cause, Engine, Outcome, Run

# Beyond a job's own timeout, which the worker enforces: enough to start a browser on a busy machine.
WORKER_PATIENCE = 120


class Browsers:
    """Workers start on demand, so a run with nothing to do starts none."""

    def __init__(self, installation: Installation, conditions: BrowserConditions, *, size: int, retries: int) -> None:
        chrome = Chrome(
            binary=installation.binary,
            shell=installation.shell,
            driver=installation.driver,
            width=conditions.viewport[0],
            height=conditions.viewport[1],
            locale=conditions.locale,
            offline=conditions.offline,
        )
        self.size = size
        self._conditions, self._retries = conditions, retries
        self._workers = Pool([Worker(chrome) for _ in range(size)])
        self._toolbar_height: int | None = None if installation.shell else 0
        self._measuring = anyio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for worker in self._workers.members:
            await worker.stop()

    async def run(self, trial: Trial, instrument: Instrument | None = None) -> tuple[Run, Report]:
        """A broken browser gets the job again. A timeout is tried again alone, so that load cannot cause it."""
        run, report = await self._attempt(trial, instrument, alone=False)
        for _ in range(self._retries):
            if run.outcome is Outcome.ENV_ERROR and run.cause is not Cause.MISSING_PACKAGE:
                run, report = await self._attempt(trial, instrument, alone=False)
        if run.cause is Cause.WALL_CLOCK and self.size > 1:
            run, report = await self._attempt(trial, instrument, alone=True)
        return run, report

    async def _attempt(self, trial: Trial, instrument: Instrument | None, *, alone: bool) -> tuple[Run, Report]:
        async with self._workers.borrow(alone=alone) as worker:
            report = await self._measure_toolbar(worker) if trial.engine is Engine.FAST else None
            if report is None:
                patience = self._conditions.timeout + WORKER_PATIENCE
                report = await worker.ask(self._job(trial, instrument), patience=patience)
        return Run.model_validate({"engine": trial.engine, "seconds": 0, **report}), report

    async def _measure_toolbar(self, worker: Worker) -> Report | None:
        """Once a run. Returns the failure if Chrome will not start."""
        async with self._measuring:
            if self._toolbar_height is None:
                report = await worker.ask(MEASURE_TOOLBAR, patience=WORKER_PATIENCE)
                if "toolbar_height" not in report:
                    return report
                self._toolbar_height = report["toolbar_height"]
        return None

    def _job(self, trial: Trial, instrument: Instrument | None) -> Job:
        return Job(
            engine=trial.engine,
            files=trial.test.behave_project.files,
            scenarios=[trial.test.location],
            application=trial.application.folder,
            entry_page=trial.application.entry_page,
            timeout=self._conditions.timeout,
            seed=self._conditions.seed,
            toolbar_height=self._toolbar_height or 0,
            instrument=instrument,
        )
