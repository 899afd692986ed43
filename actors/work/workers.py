"""Holds the workers that all browser jobs share, and decides when a job is tried again."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, Self, cast

import anyio

from actors.jobs import Trial
from actors.log.events import BrowserConditions
from actors.log.store import Store
from actors.work.libraries import KnownLibraries
from bus.limits import Pool
from sandbox import runners
from sandbox.machine.chrome import Installation
from sandbox.machine.confinement import Confinement
from sandbox.machine.host import Host
from sandbox.machine.load import Load
from sandbox.machine.ports import listening_ports
from sandbox.machine.worker import Worker
from sandbox.protocol import (
    BUILD_SECONDS,
    MEASURE_TOOLBAR,
    ApplicationCheck,
    BuildOrder,
    Chrome,
    ExchangeData,
    Guarding,
    JobOrder,
    ReplayOrder,
    Report,
    ScenarioPlaceData,
    ServerOrder,
    Watch,
)
from scoring.model.experiments import Factor, Variation
from scoring.model.runs import Cause, Engine, Run
from scoring.runners import analyser_of

# Beyond a job's own timeout, which the worker enforces: enough to start a browser on a busy machine.
WORKER_PATIENCE = 120
# A page may open its next stream only once it has heard from the one before.
MOST_RESTARTS_FOR_STREAMS = 3
# In the suite's own run, one chosen scenario may be an Outline with many rows.
MOST_ROWS = 100


class AnyWorker(Protocol):
    async def ask(self, message: object, *, patience: float) -> Report: ...

    async def stop(self) -> None: ...


class WorkerSource(Protocol):
    @property
    def node_count(self) -> int: ...

    def worker(self, chrome: Chrome) -> AnyWorker: ...


class Machine(NamedTuple):
    installation: Installation
    confinement: Confinement | None = None
    most_megabytes: int = 2048
    host: Host | None = None
    cluster: WorkerSource | None = None

    def worker(self, chrome: Chrome) -> AnyWorker:
        if self.cluster:
            return self.cluster.worker(chrome)
        return Worker(chrome, self.confinement, self.most_megabytes, self.host)

    @property
    def may_keep_data(self) -> bool:
        """Says whether what one run of a test writes may still be there for the next."""
        if self.host is None:
            return False
        if self.confinement is None:
            return True
        is_sealed = self.confinement.has_own_network and not self.confinement.bridged_ports
        return not is_sealed


class RunOptions(NamedTuple):
    """Says which ways of saving time a run of a served application may take, and how long any run may be."""

    skips_sleeps: bool = False
    awaits_answers: bool = False
    may_keep_server: bool = False
    may_preload: bool = True
    patience: float | None = None
    """One command to the browser may take this many seconds."""
    least_timeout: float = 0


USUAL_OPTIONS = RunOptions()


class Workers:
    """Workers start on demand, so a run with nothing to do starts none."""

    def __init__(
        self, machine: Machine, conditions: BrowserConditions, store: Store, *, size: int, retries: int
    ) -> None:
        installation = machine.installation
        chrome = Chrome(
            binary=installation.binary,
            shell=installation.shell,
            driver=installation.driver,
            width=conditions.viewport[0],
            height=conditions.viewport[1],
            locale=conditions.locale,
            offline=conditions.offline,
            headless=conditions.headless,
            confined=conditions.confined,
            forwarded=[],
        )
        self.size = size
        self._host = machine.host
        self.may_keep_data = machine.may_keep_data
        # In a session, a worker may have to build the application and set it up before a job.
        keeps_sessions = bool(machine.host and machine.host.hosting["session"])
        self._seconds_to_build = BUILD_SECONDS if keeps_sessions else 0
        self._confinement = machine.confinement
        self._outside_ports: list[int] = []
        if machine.confinement and machine.confinement.has_own_network:
            self._outside_ports = list(machine.confinement.bridged_ports)
        elif machine.host and not machine.cluster:  # before any worker listens; a node puts in its own
            self._outside_ports = listening_ports()
        self._conditions = conditions
        self._store = store
        self._retries = retries
        load = None if machine.cluster else Load(most=size, may_grow=not keeps_sessions)
        self._workers = Pool([machine.worker(chrome) for _ in range(size)], load.allowed if load else None)
        self.preloads = True
        """Workers import the libraries of the first runs once, for all later runs."""
        self._libraries = KnownLibraries()
        self._have_preloaded: set[AnyWorker] = set()
        self._toolbar_height: int | None = None if installation.shell and installation.driver else 0
        self._measuring = anyio.Lock()
        self._streams: set[str] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for worker in self._workers.members:
            await worker.stop()

    async def run(
        self,
        trial: Trial,
        watch: Watch | None = None,
        options: RunOptions = USUAL_OPTIONS,
        clock_shift: float = 0,
        *,
        records: bool = False,
    ) -> tuple[Run, Report]:
        """A broken browser gets the job again. A timeout is tried again alone, so that load cannot cause it."""
        job = self._job(trial, watch or Watch(), clock_shift)
        job["records"] = records
        job["skips_sleeps"] |= options.skips_sleeps
        job["awaits_answers"] |= options.awaits_answers
        job["may_keep_server"] = options.may_keep_server
        job["patience"] = options.patience
        job["timeout"] = max(job["timeout"], options.least_timeout)
        if watch and options.may_preload and self.preloads and trial.engine is Engine.FAST:
            job["libraries"] = self._libraries.found
        return await self._run(job)

    async def replay(self, trial: Trial, watch: Watch, order: ReplayOrder, least_timeout: float) -> list[Report]:
        """Returns what `Report.replayed` holds. Nothing is tried again, as the caller has ordinary runs for that."""
        job = self._job(trial, watch, 0)
        job["replay"] = order
        job["timeout"] = max(job["timeout"], least_timeout)
        _, report = await self._attempt(job, alone=False)
        return report.get("replayed", [])

    async def run_suite(self, trial: Trial) -> tuple[Run, Report]:
        """Runs only the scenarios in `trial.after`."""
        job = self._job(trial, Watch(), 0)
        job["is_suite_run"] = True
        job["records"] = True
        return await self._run(job)

    async def _run(self, job: JobOrder) -> tuple[Run, Report]:
        run, report = await self._run_with_retries(job, alone=False)
        for _ in range(MOST_RESTARTS_FOR_STREAMS):
            if not report.get("streams"):
                break
            self._streams.update(report["streams"])  # we held these back from the page, so the run says nothing
            job["streams"] = sorted(self._streams)
            run, report = await self._run_with_retries(job, alone=False)
        if run.cause is Cause.WALL_CLOCK:
            run, report = await self._run_with_retries(job, alone=True)
        return run, report

    async def build(self, command: str, folder: Path, servers: ServerOrder) -> Report:
        async with self._workers.borrow() as worker:
            order = BuildOrder(build=command, application=str(folder), servers=servers)
            return await worker.ask(order, patience=BUILD_SECONDS + WORKER_PATIENCE)

    def guarding(self, allowed: Sequence[str]) -> Guarding | None:
        """Returns None where a worker can reach nothing outside itself."""
        if not self.may_keep_data:
            return None
        return Guarding(
            is_confined=self._confinement is not None,
            has_own_network=self._confinement is not None and self._confinement.has_own_network,
            outside_ports=self._outside_ports,
            allowed=list(allowed),
        )

    async def try_browser(self) -> Report:
        async with self._workers.borrow() as worker:
            return await worker.ask(MEASURE_TOOLBAR, patience=WORKER_PATIENCE)

    async def try_application(self) -> Report:
        """Every worker starts the application. The report holds the failure of one of them, or else any notice."""
        assert self._host
        check = ApplicationCheck(try_application=str(self._host.folder))
        reports = []

        async def try_in(worker: AnyWorker) -> None:
            reports.append(await worker.ask(check, patience=2 * WORKER_PATIENCE + self._seconds_to_build))

        async with anyio.create_task_group() as tasks:
            for worker in self._workers.members:
                tasks.start_soon(try_in, worker)
        for report in reports:
            if "failure" in report:
                return report
        return await self._host.reset_outside() or reports[0]

    async def _run_with_retries(self, job: JobOrder, *, alone: bool) -> tuple[Run, Report]:
        for attempt in range(1 + self._retries):
            run, report = await self._attempt(job, alone=alone)
            if not (run.outage or run.cause is Cause.TAB_CRASHED):
                break
            if attempt and run.cause is Cause.APPLICATION and "servers" in job["watch"]:
                # It is likely the fault of a mutant or of instrumenting, which the caller looks into.
                return run, report
        if run.outage and run.failure:
            message = f"{run.failure.message} Set aside after {1 + self._retries} attempts; --resume tries again."
            run = run.model_copy(update={"failure": run.failure.model_copy(update={"message": message})})
        return run, report

    async def _attempt(self, job: JobOrder, *, alone: bool) -> tuple[Run, Report]:
        async with self._workers.borrow(alone=alone) as worker:
            report = await self._prepare(worker, job)
            if report is None:
                job["toolbar_height"] = self._toolbar_height or 0
                report = await worker.ask(job, patience=_most_seconds(job) + WORKER_PATIENCE + self._seconds_to_build)
        self._libraries.add(report.get("imported"))
        return Run.model_validate({"engine": job["engine"], "seconds": 0, **report}), report

    async def _prepare(self, worker: AnyWorker, job: JobOrder) -> Report | None:
        """Does what must come before the job. Returns the failure, if there is one."""
        if job["libraries"]:
            self._have_preloaded.add(worker)
        elif job["watch"] and job["engine"] == Engine.FAST and worker in self._have_preloaded:
            self._have_preloaded.remove(worker)
            await worker.stop()  # only a new one is without them
        if job["engine"] == Engine.FAST:
            failure = await self._measure_toolbar(worker)
            if failure:
                return failure
        if self._host:
            return await self._host.reset_outside()
        return None

    async def _measure_toolbar(self, worker: AnyWorker) -> Report | None:
        """Measures the toolbar once in a run. Returns the failure if Chrome will not start."""
        async with self._measuring:
            if self._toolbar_height is None:
                report = await worker.ask(MEASURE_TOOLBAR, patience=WORKER_PATIENCE)
                if "toolbar_height" not in report:
                    return report
                self._toolbar_height = report["toolbar_height"]
        return None

    def _job(self, trial: Trial, watch: Watch, clock_shift: float) -> JobOrder:
        is_plain_baseline = trial.engine is Engine.PLAIN and not watch and not trial.variation
        test = trial.test
        job = JobOrder(
            runner=test.runner,
            runner_folders=list(runners.__path__),
            engine=trial.engine,
            files={} if trial.application.is_served else test.project.files,
            base=test.project.base,
            file=test.file,
            scenario=cast(ScenarioPlaceData, dict(trial.place)) if trial.place else None,
            earlier=[cast(ScenarioPlaceData, dict(place)) for place in trial.after],
            is_suite_run=False,
            details=analyser_of(test).details_for_a_run(test),
            hosting=None,
            application=trial.application.folder,
            entry_page=trial.application.entry_page,
            timeout=self._conditions.timeout,
            seed=None if is_plain_baseline else self._conditions.seed,
            locale=self._conditions.locale,
            viewport=list(self._conditions.viewport),
            stubs=list(self._conditions.stubs),
            clock_shift=clock_shift,
            pause=0,
            toolbar_height=0,
            watch=watch,
            replay=None,
            records=False,
            recording=[cast(ExchangeData, dict(exchange)) for exchange in trial.recording],
            responses=str(self._store.responses),
            streams=sorted(self._streams),
            libraries=None,
            # Where data outlives a run, the same random names would collide.
            seeds_python=trial.application.is_served and not self.may_keep_data,
            may_keep_server=False,
            patience=None,
            awaits_answers=trial.awaits_answers and trial.engine is Engine.FAST,
            skips_sleeps=not trial.application.is_served,
        )
        if trial.variation:
            _vary(job, trial.variation)
        return job


def _most_seconds(job: JobOrder) -> float:
    """The timeout is for each scenario, and for each run of a replay."""
    if job["replay"]:
        return job["replay"]["patience"] * (1 + len(job["replay"]["probes"]))
    scenarios = 1 + len(job["earlier"])
    if job["is_suite_run"]:
        scenarios *= MOST_ROWS
    return job["timeout"] * scenarios


def _vary(job: JobOrder, variation: Variation) -> None:
    value = variation.value
    match variation.factor:
        case Factor.CHANCE:
            job["seed"] = (job["seed"] or 0) + 1000 * int(value)  # each document adds one
        case Factor.LOCALE:
            job["locale"] = value
        case Factor.VIEWPORT:
            job["viewport"] = [int(side) for side in value.split("x")]
        case Factor.STUB:
            job["stubs"].append(value)
        case Factor.NO_STUBS:
            job["stubs"] = []
        case Factor.DATE:
            job["clock_shift"] = int(value) * 24 * 3600
        case Factor.PAUSE:
            job["pause"] = float(value)
        case Factor.TIMEOUT:
            job["timeout"] *= float(value)
