"""Maps what there is to cover, and runs a test to see what it covers. The baseline itself stays unwatched by this."""

from anyio import Lock, to_thread

from actors.jobs import CoverageJob, RunCoverage
from actors.log.events import CoverageMapped, CoverageRan, JobDeferred
from actors.work.workers import Workers
from bus.actor import Actor
from bus.broker import Bus
from sandbox.coverage import Meter, meter_for
from sandbox.coverage.istanbul import IstanbulError
from scoring.model.coverage import CoverageRun


class CoverageCollector(Actor[CoverageJob]):
    def __init__(self, bus: Bus, workers: Workers) -> None:
        super().__init__(bus, CoverageJob, at_once=workers.size + 1)
        self._workers = workers
        self._meters: dict[str, Meter] = {}
        self._preparing = Lock()

    async def answer(self, request: CoverageJob) -> CoverageMapped | CoverageRan | JobDeferred:
        try:
            meter = await self._meter(request)
        except IstanbulError as error:
            reason = f"Istanbul cannot read the application ({error}). Use --coverage-method cdp."
            return JobDeferred(key=request.key, start=request.start, reason=reason)
        if not isinstance(request, RunCoverage):
            return CoverageMapped(key=request.key, start=request.start, result=meter.map)
        run, report = await self._workers.run(request.trial, meter.watch)
        found = await to_thread.run_sync(meter.covered, report)
        covered = {file: tuple(sorted(units)) for file, units in found.items()}
        return CoverageRan(key=request.key, start=request.start, result=CoverageRun(run=run, covered=covered))

    async def _meter(self, job: CoverageJob) -> Meter:
        async with self._preparing:
            if job.application.digest not in self._meters:
                self._meters[job.application.digest] = await to_thread.run_sync(meter_for, job.application, job.method)
        return self._meters[job.application.digest]
