"""Runs a test on the instrumented application: as a control, or with one mutant switched on."""

from anyio import Lock, to_thread

from actors.browsers import Browsers
from actors.events import ControlRan, MutantRan
from actors.jobs import RunControl, RunInstrumented, RunMutant
from bus.actor import Actor
from bus.broker import Bus
from sandbox.mutation.instrumenting import instrument
from sandbox.runner.protocol import Probes, Replacement, Report, Watch
from scoring.mutation.observations import Observation
from scoring.mutation.pairs import ControlRun, MutantRun
from scoring.runs import Outcome


class MutationRunner(Actor[RunInstrumented]):
    def __init__(self, bus: Bus, browsers: Browsers) -> None:
        super().__init__(bus, RunInstrumented, at_once=browsers.size)
        self._browsers = browsers
        self._instrumented: dict[tuple[str, str], list[Replacement]] = {}
        self._instrumenting = Lock()

    async def answer(self, request: RunInstrumented) -> ControlRan | MutantRan:
        if isinstance(request, RunMutant):
            return MutantRan(key=request.key, start=request.start, result=await self.run_mutant(request))
        assert isinstance(request, RunControl)
        return ControlRan(key=request.key, start=request.start, result=await self._run_control(request))

    async def _run_control(self, job: RunControl) -> ControlRun:
        watch = Watch(replacements=await self._replacements(job), probes=Probes(active=None, usual_loop_turns=0))
        run, report = await self._browsers.run(job.trial, watch, clock_shift=job.clock_shift)
        return ControlRun(
            run=run,
            clock_shift=job.clock_shift,
            reached=tuple(job.plan.mutants[probe].mutant_id for probe in report.get("reached", ())),
            infected=tuple(job.plan.mutants[probe].mutant_id for probe in report.get("infected", ())),
            loop_turns=report.get("loop_turns", 0),
            read_clock=report.get("read_clock", False),
            raced=report.get("raced", False),
            observations=_observations(report),
        )

    async def run_mutant(self, job: RunMutant) -> MutantRun:
        probes = Probes(active=job.probe, usual_loop_turns=job.controls.first.loop_turns)
        watch = Watch(replacements=await self._replacements(job), probes=probes)
        run, report = await self._browsers.run(job.trial, watch)
        if run.outcome is Outcome.FAIL and (job.controls.raced or report.get("raced") or run.may_be_the_browsers):
            run, report = await self._browsers.run(job.trial, watch)  # a race lost on a busy machine is no kill
        return MutantRun(
            run=run,
            mutant_ran=job.probe in report.get("reached", ()),
            differences=job.controls.reference.differences(_observations(report)) if run.passed else (),
        )

    async def _replacements(self, job: RunInstrumented) -> list[Replacement]:
        application = job.trial.application
        key = application.digest, job.plan.digest
        async with self._instrumenting:
            if key not in self._instrumented:
                self._instrumented[key] = await to_thread.run_sync(instrument, application, job.plan)
        return self._instrumented[key]


def _observations(report: Report) -> tuple[Observation, ...]:
    return tuple(map(Observation.model_validate, report.get("observations", ())))
