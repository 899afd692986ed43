"""Has a worker replay each bundle of mutants once, and gives each of the bundle's jobs its own run."""

from dataclasses import dataclass, field

import anyio

from actors.jobs import RunMutant
from actors.work.haste import time_limits
from actors.work.workers import Workers
from sandbox.protocol import ReplayOrder, Report, Watch
from scoring.model.observations import Observation
from scoring.model.pairs import Controls
from scoring.model.runs import Run


@dataclass
class Replay:
    jobs_to_come: int
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    reports: dict[int, Report] | None = None


class Replays:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._replays: dict[str, Replay] = {}

    async def run_of(self, job: RunMutant, watch: Watch) -> tuple[Run, Report] | None:
        """Returns None where the run has to be made in the ordinary way."""
        if job.bundle is None:
            return None
        replay = self._replays.setdefault(job.bundle.key, Replay(len(job.bundle.probes)))
        replay.jobs_to_come -= 1
        if not replay.jobs_to_come:
            del self._replays[job.bundle.key]
        async with replay.lock:
            if replay.reports is None:
                replay.reports = {}  # if this raises, the other jobs run in the ordinary way
                replay.reports = await self._replay(job, watch, job.bundle.probes)
        report = replay.reports.get(job.probe)
        if report is None or "doubt" in report:
            return None
        run = Run.model_validate({"engine": job.trial.engine, **report})
        if run.may_have_lost_its_browser:
            return None
        return run, report

    async def _replay(self, job: RunMutant, watch: Watch, probes: tuple[int, ...]) -> dict[int, Report]:
        """The runs count only if the first and the last, which have no mutant on, show the controls' pages."""
        limits = time_limits(job)
        assert job.controls.first.answers
        assert limits.patience
        order = ReplayOrder(
            probes=list(probes),
            answers=job.controls.first.answers,
            has_raced=job.controls.raced,
            patience=limits.patience,
        )
        reports = await self._workers.replay(job.trial, watch, order, limits.least_timeout)
        if len(reports) != len(probes) + 2:
            return {}
        first, *mutated, last = reports
        if not (_is_like_the_controls(first, job.controls) and _is_like_the_controls(last, job.controls)):
            return {}
        return dict(zip(probes, mutated, strict=True))


def _is_like_the_controls(report: Report, controls: Controls) -> bool:
    if "doubt" in report:
        return False
    observations = tuple(map(Observation.model_validate, report["observations"]))
    return not list(controls.reference.differences(observations))
