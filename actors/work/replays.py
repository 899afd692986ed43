"""Has a worker replay each bundle of mutants once, and gives each of the bundle's jobs its own run."""

from dataclasses import dataclass, field
from typing import NamedTuple

import anyio

from actors.jobs import RunMutant
from actors.work.haste import time_limits
from actors.work.workers import Workers
from sandbox.protocol import ReplayOrder, Report, Watch
from scoring.model.observations import Observation
from scoring.model.pairs import Controls
from scoring.model.reference import Reference
from scoring.model.runs import Run


class ReplayedRun(NamedTuple):
    run: Run
    report: Report
    reference: Reference
    """Its pages are to be compared with this."""


@dataclass
class SharedReplay:
    jobs_to_come: int
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    runs: dict[int, ReplayedRun] | None = None


class Replays:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._replays: dict[str, SharedReplay] = {}

    async def run_of(self, job: RunMutant, watch: Watch) -> ReplayedRun | None:
        """Returns None where the run has to be made in the ordinary way."""
        if job.bundle is None:
            return None
        replay = self._replays.setdefault(job.bundle.key, SharedReplay(len(job.bundle.probes)))
        replay.jobs_to_come -= 1
        if not replay.jobs_to_come:
            del self._replays[job.bundle.key]
        async with replay.lock:
            if replay.runs is None:
                replay.runs = {}  # if this raises, the other jobs run in the ordinary way
                replay.runs = await self._replay(job, watch, job.bundle.probes)
        return replay.runs.get(job.probe)

    async def _replay(self, job: RunMutant, watch: Watch, probes: tuple[int, ...]) -> dict[int, ReplayedRun]:
        controls = job.controls
        limits = time_limits(job)
        assert controls.first.answers
        assert limits.patience
        order = ReplayOrder(
            probes=list(probes), answers=controls.first.answers, has_raced=controls.raced, patience=limits.patience
        )
        reports = await self._workers.replay(job.trial, watch, order, limits.least_timeout)
        if len(reports) != len(probes) + 2 or "doubt" in reports[-1]:
            return {}
        first, *mutated, last = reports
        reference = _reference_for(controls, [observations_in(first), observations_in(last)])
        if reference is None:
            return {}
        runs = {
            probe: ReplayedRun(Run.model_validate({"engine": job.trial.engine, **report}), report, reference)
            for probe, report in zip(probes, mutated, strict=True)
            if "doubt" not in report
        }
        return {probe: found for probe, found in runs.items() if not found.run.may_have_lost_its_browser}


def _reference_for(controls: Controls, unmutated: list[tuple[Observation, ...]]) -> Reference | None:
    """Returns None if the replays with no mutant on have shown other pages than the controls did.

    Where timers ran in real time, a quicker run may well do so. What differs then is left out, as between controls.
    """
    if not any(controls.reference.differences(observations) for observations in unmutated):
        return controls.reference
    if controls.raced:
        return Reference(controls.first.observations, *(other.observations for other in controls.others), *unmutated)
    return None


def observations_in(report: Report) -> tuple[Observation, ...]:
    return tuple(map(Observation.model_validate, report.get("observations", ())))
