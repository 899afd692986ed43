"""Maps what there is to cover, and runs a test to see what it covers. The baseline itself stays unwatched by this."""

from anyio import Lock, to_thread

from actors.jobs import CoverageJob, RunCoverage
from actors.log.events import CoverageMapped, CoverageRan, JobDeferred
from actors.work.instrumented_copies import InstrumentedCopies, broken_run
from actors.work.workers import Workers
from bus.actor import Actor
from bus.broker import Bus
from sandbox.coverage import Meter, meter_for
from sandbox.coverage.istanbul import IstanbulError
from sandbox.protocol import Report, Watch
from scoring.model.coverage import CoverageRun
from scoring.model.sources import ProjectSources


class CoverageCollector(Actor[CoverageJob]):
    def __init__(self, bus: Bus, workers: Workers, copies: InstrumentedCopies) -> None:
        super().__init__(bus, CoverageJob, at_once=workers.size + 1)
        self._workers = workers
        self._copies = copies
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
        if request.trial.sources:
            result = await self._run_on_copy(request, request.trial.sources, meter)
        else:
            run, report = await self._workers.run(request.trial, meter.watch)
            result = CoverageRun(run=run, covered=await _covered_in_page_scripts(meter, report))
        return CoverageRan(key=request.key, start=request.start, result=result)

    async def _run_on_copy(self, job: RunCoverage, sources: ProjectSources, meter: Meter) -> CoverageRun:
        copy = await self._copies.copy_for(job.trial)
        broken_by = copy.build_failure
        if broken_by is None:
            watch = meter.watch | Watch(servers=self._copies.order(sources, None))
            run, report = await self._workers.run(copy.in_place_of_project(job.trial), watch)
            if job.has_passed:
                broken_by = await self._copies.blame(run, job.trial, copy, watch)
        if broken_by:
            return CoverageRun(run=broken_run(job.trial, broken_by), covered={}, broken_by=broken_by)
        in_pages = report.get("reached", [])
        on_server = report.get("on_server", [])
        in_sources = sources.ran([*in_pages, *on_server, *report.get("in_test", [])])
        return CoverageRun(
            run=run,
            covered=await _covered_in_page_scripts(meter, report) | in_sources,
            on_server=tuple(sources.ran(on_server)),
            in_pages=tuple(sources.ran(in_pages)),
            run_by_build=sorted(sources.with_a_function_among(sources.ran(copy.run_by_build))),
            rebuilt=[file for file in copy.built if file in meter.map.files],
            contacts=report.get("contacts", ()),
        )

    async def _meter(self, job: CoverageJob) -> Meter:
        async with self._preparing:
            if job.application.digest not in self._meters:
                self._meters[job.application.digest] = await to_thread.run_sync(meter_for, job.application, job.method)
        return self._meters[job.application.digest]


async def _covered_in_page_scripts(meter: Meter, report: Report) -> dict[str, tuple[int, ...]]:
    found = await to_thread.run_sync(meter.covered, report)
    return {file: tuple(sorted(units)) for file, units in found.items()}
