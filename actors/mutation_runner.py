"""Runs a test on the instrumented application: as a control, or with one mutant switched on."""

from collections.abc import Iterable

from anyio import Lock, to_thread

from actors.browsers import Browsers
from actors.events import ControlRan, MutantRan
from actors.jobs import RunControl, RunInstrumented, RunMutant, RunSurvey
from bus.actor import Actor
from bus.broker import Bus
from sandbox.mutation.instrumenting import instrument
from sandbox.runner.protocol import Probes, Report, Watch
from scoring.mutation.observations import Observation, Sleep
from scoring.mutation.pairs import ControlRun, MutantRun
from scoring.runs import Cause, Failure, Outcome

NO_MUTANT = Probes(active=None, usual_loop_turns=0)
SERVER_ENDED = Failure(cause=Cause.UNFINISHED, message="The application's server ends under this mutant.")
# Bug scripts keep their own state there, which is no effect on the application.
BOOKKEEPING = "sessionStorage > "


class MutationRunner(Actor[RunInstrumented]):
    def __init__(self, bus: Bus, browsers: Browsers) -> None:
        super().__init__(bus, RunInstrumented, at_once=browsers.size)
        self._browsers = browsers
        self._instrumented: dict[tuple[str, str], Watch] = {}
        self._instrumenting = Lock()

    async def answer(self, request: RunInstrumented) -> ControlRan | MutantRan:
        if isinstance(request, RunMutant):
            return MutantRan(key=request.key, start=request.start, result=await self.run_mutant(request))
        assert isinstance(request, RunControl)
        return ControlRan(key=request.key, start=request.start, result=await self._run_control(request))

    async def _run_control(self, job: RunControl) -> ControlRun:
        def mutants(probes: Iterable[int]) -> tuple[str, ...]:
            return tuple(job.plan.mutants[probe].mutant_id for probe in probes)

        if isinstance(job, RunSurvey):
            watch = await self._watch(job, job.probes) | Watch(survey={"luck": job.luck})
        else:
            watch = await self._watch(job, NO_MUTANT)
        run, report = await self._browsers.run(job.trial, watch, clock_shift=job.clock_shift)
        return ControlRun(
            run=run,
            clock_shift=job.clock_shift,
            reached=mutants(report.get("reached", ())),
            infected=mutants(report.get("infected", ())),
            delivered=mutants(report.get("delivered", ())) if job.plan.is_served else (),
            loop_turns=report.get("loop_turns", 0),
            read_clock=report.get("read_clock", False),
            raced=report.get("raced", False),
            observations=_observations(report),
            sleeps=tuple(map(Sleep.model_validate, report.get("sleeps", ()))),
        )

    async def run_mutant(self, job: RunMutant) -> MutantRun:
        mutant = job.plan.mutants[job.probe]
        watch = await self._watch(job, Probes(active=job.probe, usual_loop_turns=job.controls.first.loop_turns))
        run, report = await self._browsers.run(job.trial, watch)
        if run.outcome is Outcome.FAIL and (job.controls.raced or report.get("raced") or run.may_be_the_browsers):
            run, report = await self._browsers.run(job.trial, watch)  # a race lost on a busy machine is no kill
        # Nor is data that another run has spoiled. And a server that only this mutant brings down is no outage.
        if (run.outcome is Outcome.FAIL and self._browsers.may_keep_data) or run.cause is Cause.APPLICATION:
            unmutated, _ = await self._browsers.run(job.trial, await self._watch(job, NO_MUTANT))
            if not unmutated.passed:
                return MutantRun(run=unmutated, mutant_ran=False)
            run = run.model_copy(update={"failure": SERVER_ENDED}) if run.outage else run
        if mutant.fault and run.outcome is Outcome.FAIL:
            # The controls deliver all other mutants' responses unchanged, but each fault brings a script of its own.
            idle, _ = await self._browsers.run(job.trial, watch | Watch(fault_is_idle=True))
            if not idle.passed:
                return MutantRun(run=idle, mutant_ran=False, delivery_failed=idle.failed)
        differences = job.controls.reference.differences(_observations(report)) if run.passed else ()
        return MutantRun(
            run=run,
            mutant_ran=job.probe in report.get("reached", ()),
            differences=tuple(found for found in differences if not (mutant.fault and BOOKKEEPING in found.fact)),
            is_scenery=bool(mutant.response and mutant.response.is_fixed_text),
        )

    async def _watch(self, job: RunInstrumented, probes: Probes) -> Watch:
        key = job.trial.source.digest, job.plan.digest
        async with self._instrumenting:
            if key not in self._instrumented:
                self._instrumented[key] = await to_thread.run_sync(instrument, job.trial.source, job.plan)
        fault = None if probes["active"] is None else job.plan.mutants[probes["active"]].fault
        return self._instrumented[key] | Watch(probes=probes) | (Watch(fault=fault) if fault else Watch())


def _observations(report: Report) -> tuple[Observation, ...]:
    return tuple(map(Observation.model_validate, report.get("observations", ())))
