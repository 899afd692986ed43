"""Runs a test on the instrumented application: as a control, with one mutant switched on, or for pictures."""

from base64 import b64decode
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from anyio import Lock, to_thread

from actors.jobs import MOST_IN_A_BUNDLE, RunControl, RunInspection, RunInstrumented, RunMutant, TakePictures
from actors.log.events import ControlRan, MutantRan, PicturesTaken
from actors.log.store import Store
from actors.work.haste import HurriedRuns
from actors.work.instrumented_copies import InstrumentedCopies, InstrumentedCopy, broken_run
from actors.work.replays import Replays, observations_in
from actors.work.workers import RunOptions, Workers
from bus.actor import Actor
from bus.broker import Bus
from sandbox.protocol import NO_PROBE, PictureOrder, Probes, Report, Watch
from sandbox.targets import all_switches, target_of
from scoring.model.naming import name_some
from scoring.model.observations import Difference, Sleep
from scoring.model.pairs import ControlRun, MutantRun
from scoring.model.pictures import Box, Picture, PicturePair
from scoring.model.runs import Cause, Failure, Outcome, Run

J = TypeVar("J", bound=RunInstrumented)

NO_MUTANT = Probes(active=None, usual_loop_turns=0)
SERVER_ENDED = Failure(cause=Cause.UNFINISHED, message="The application's server ends under this mutant.")


class MutationRunner(Actor[RunInstrumented]):
    def __init__(self, bus: Bus, workers: Workers, copies: InstrumentedCopies, store: Store) -> None:
        super().__init__(bus, RunInstrumented, at_once=workers.size * MOST_IN_A_BUNDLE)
        self._workers = workers
        self._copies = copies
        self._store = store
        self._runs = HurriedRuns(workers)
        self._replays = Replays(workers)
        self._instrumented: dict[tuple[str, str], Watch] = {}
        self._instrumenting = Lock()

    async def answer(self, request: RunInstrumented) -> ControlRan | MutantRan | PicturesTaken:
        if isinstance(request, TakePictures):
            return PicturesTaken(key=request.key, start=request.start, result=await self._take_pictures(request))
        if isinstance(request, RunMutant):
            return MutantRan(key=request.key, start=request.start, result=await self.run_mutant(request))
        assert isinstance(request, RunControl)
        return ControlRan(key=request.key, start=request.start, result=await self._run_control(request))

    async def _run_control(self, job: RunControl) -> ControlRun:
        def mutant_ids(probes: Iterable[int]) -> tuple[str, ...]:
            return tuple(job.plan.mutants[probe].mutant_id for probe in probes)

        if isinstance(job, RunInspection):
            watch = await self._watch(job, job.probes) | Watch(inspection={"first_random": job.first_random})
        else:
            watch = await self._watch(job, NO_MUTANT)
        copy = await self._copy_for(job)
        if copy and copy.build_failure:
            return ControlRun(run=broken_run(job.trial, copy.build_failure), broken_by=copy.build_failure)
        run, report, was_hurried, answers_vary, awaited_answers = await self._runs.control(_on_copy(job, copy), watch)
        if copy and not job.clock_shift and not isinstance(job, RunInspection):
            broken_by = await self._copies.blame(run, job.trial, copy, watch)
            if broken_by:
                return ControlRun(run=broken_run(job.trial, broken_by), broken_by=broken_by)
        return ControlRun(
            run=run,
            clock_shift=job.clock_shift,
            was_hurried=was_hurried,
            awaited_answers=awaited_answers,
            answers_vary=answers_vary and not (copy and copy.built),  # another build may name its parts otherwise
            was_preloaded=report.get("preloaded", False),
            reached=mutant_ids(_reached(report)),
            on_server=mutant_ids(_reached_outside_pages(report)),
            infected=mutant_ids(sorted({*report.get("infected", ()), *report.get("infected_on_server", ())})),
            in_action=mutant_ids(sorted({*report.get("in_action", ()), *report.get("in_action_on_server", ())})),
            delivered=mutant_ids(report.get("delivered", ())) if job.plan.is_served else (),
            loop_turns=report.get("loop_turns", 0),
            read_clock=report.get("read_clock", False),
            answers=report.get("answers"),
            raced=report.get("raced", False),
            observations=observations_in(report),
            sleeps=tuple(map(Sleep.model_validate, report.get("sleeps", ()))),
        )

    async def run_mutant(self, job: RunMutant) -> MutantRun:
        mutant = job.plan.mutants[job.probe]
        target = target_of(mutant)
        copy = await self._copy_for(job)
        if copy and copy.build_failure:
            return MutantRun(run=broken_run(job.trial, copy.build_failure), mutant_ran=False)
        job = _on_copy(job, copy)
        watch = await self._watch(job, Probes(active=job.probe, usual_loop_turns=job.controls.first.loop_turns))
        replayed = await self._replays.run_of(job, watch)
        run, report, reference = replayed or (*await self._run_by_itself(job, watch), job.controls.reference)
        if contacts := report.get("contacts"):
            reason = f"Under this mutant the server reaches for {name_some(contacts)}, which it may not."
            return MutantRun(run=broken_run(job.trial, reason), mutant_ran=False)
        # Data that another run has spoiled is no kill. A server that only this mutant brings down is no outage.
        if (run.outcome is Outcome.FAIL and self._workers.may_keep_data) or run.cause is Cause.APPLICATION:
            unmutated, _ = await self._workers.run(job.trial, await self._watch(job, NO_MUTANT))
            if not unmutated.passed:
                return MutantRun(run=unmutated, mutant_ran=False)
            if run.outage:
                run = run.model_copy(update={"failure": SERVER_ENDED})
        without_effect = target.without_effect(mutant)
        if without_effect is not None and run.outcome is Outcome.FAIL:
            idle, _ = await self._workers.run(job.trial, watch | without_effect)
            if not idle.passed:
                return MutantRun(run=idle, mutant_ran=False, delivery_failed=idle.failed)
        differences: Iterable[Difference] = ()
        if run.passed:
            differences = reference.differences(observations_in(report))
        return MutantRun(
            run=run,
            mutant_ran=job.probe in _reached(report),
            differences=tuple(found for found in differences if not target.is_noise(found)),
            was_replayed=replayed is not None,
            changes_fixed_text=target.changes_fixed_text(mutant),
        )

    async def _run_by_itself(self, job: RunMutant, watch: Watch) -> tuple[Run, Report]:
        run, report = await self._runs.mutant(job, watch)
        if run.outcome is Outcome.FAIL and (job.controls.raced or report.get("raced") or run.may_have_lost_its_browser):
            return await self._runs.mutant(job, watch)  # a race lost on a busy machine is no kill
        return run, report

    async def _take_pictures(self, job: TakePictures) -> PicturePair | None:
        copy = await self._copy_for(job)
        if copy and copy.build_failure:
            return None
        job = _on_copy(job, copy)
        original = await self._picture(job, None, job.difference.original)
        mutated = await self._picture(job, job.probe, job.difference.mutated)
        if original and mutated and original.image != mutated.image:
            return PicturePair(original=original, mutated=mutated)
        return None

    async def _picture(self, job: TakePictures, probe: int | None, value: str | None) -> Picture | None:
        first = job.controls.first
        order = PictureOrder(line=job.difference.step.line, fact=job.difference.fact, value=value)
        watch = await self._watch(job, Probes(active=probe, usual_loop_turns=first.loop_turns)) | Watch(picture=order)
        options = RunOptions(skips_sleeps=job.controls.allow_haste, awaits_answers=first.awaited_answers)
        _, report = await self._workers.run(job.trial, watch, options)
        taken = report.get("picture")
        image = self._store.keep_artifact("picture", "jpg", b64decode(taken["image"])) if taken else None
        if taken and image:
            return Picture(image=image, box=Box(*taken["box"]))
        return None

    async def _watch(self, job: RunInstrumented, probes: Probes) -> Watch:
        key = job.trial.source.digest, job.plan.digest
        async with self._instrumenting:
            if key not in self._instrumented:
                self._instrumented[key] = await to_thread.run_sync(all_switches, job.trial.source, job.plan)
        watch = self._instrumented[key] | Watch(probes=probes)
        if probes["active"] is not None:
            mutant = job.plan.mutants[probes["active"]]
            watch |= target_of(mutant).switch_on(mutant)
        if job.trial.sources and job.plan.has_source_mutants:
            watch["servers"] = self._copies.order(job.trial.sources, _probe_for_servers(job, probes["active"]))
        return watch

    async def _copy_for(self, job: RunInstrumented) -> InstrumentedCopy | None:
        if job.plan.has_source_mutants:
            return await self._copies.copy_for(job.trial, job.plan)
        return None


def _on_copy(job: J, copy: InstrumentedCopy | None) -> J:
    return replace(job, trial=copy.in_place_of_project(job.trial)) if copy else job


def _probe_for_servers(job: RunInstrumented, active: int | None) -> int | None:
    """Servers need not start anew for a mutant that only pages run."""
    if active is None:
        return None
    mutant = job.plan.mutants[active]
    if mutant.target is None or (isinstance(job, RunMutant) and mutant.mutant_id not in job.controls.on_server):
        return NO_PROBE
    return active


def _reached_outside_pages(report: Report) -> list[int]:
    return sorted({*report.get("on_server", ()), *report.get("in_test", ())})


def _reached(report: Report) -> list[int]:
    return sorted({*report.get("reached", ()), *_reached_outside_pages(report)})
