"""One test's way through its jobs, as far as the log has answers.

Planning takes the jobs at the end of the trail, and scoring the evidence along it, so they cannot disagree.
"""

from dataclasses import replace
from typing import TypeVar

from actors.events import Answer, BaselineRan, ControlRan, MutantRan, MutantsPlanned, RunStarted, StaticChecked
from actors.jobs import CheckStatically, Job, PlanMutants, RerunBaseline, RunBaseline, RunControl, RunMutant, Trial
from actors.state import State
from scoring.evidence import TestEvidence
from scoring.inventory import Test
from scoring.mutation.mutants import MutationPlan
from scoring.mutation.pairs import ControlRun, Controls
from scoring.runs import Cause, Engine, Run
from scoring.values import digest

A = TypeVar("A", bound=Answer)

# Part of the job keys. Raise one when a change of ours can alter the answers of its jobs.
STATIC_VERSION = 1
OPERATORS_VERSION = 1
ENGINE_VERSION = 1

# A day, an hour, a minute and a second, so that any time which a page shows comes out different.
CLOCK_SHIFT = 25 * 3600 + 61.0


def mutant_planning(started: RunStarted) -> PlanMutants | None:
    """One job for the whole run, since a cap on the total is shared among the projects."""
    if started.mutation is None:
        return None
    applications = started.inventory.applications
    key = digest("plan", OPERATORS_VERSION, started.inventory.applications_digest, started.mutation)
    return PlanMutants(key, started.start, applications, started.mutation)


class Trail:
    def __init__(self, state: State, test: Test) -> None:
        self._state, self._started = state, state.current
        self.evidence = TestEvidence(test)
        self.jobs: list[Job] = []
        """Ready to run, and not yet answered."""

        key = digest("static", STATIC_VERSION, self._started.interpreter, test.behave_project.digest, test.location)
        if checked := self._ask(CheckStatically(key, self._started.start, test), StaticChecked):
            self.evidence.static = checked.result
        if application := self._started.inventory.applications.get(test.project_id):
            self._follow_runs(Trial(test, application, self._started.engine))
        self.evidence.pending = len(self.jobs) + len(self.evidence.outages)

    def _follow_runs(self, trial: Trial) -> None:
        known = self.evidence
        baseline = known.baseline = self._settle_baseline(trial)
        if baseline is None or not self._usable(baseline):
            return
        if baseline.passed or baseline.failed:
            # In real time, since skipping it hides races.
            repeats = range(1, self._started.scope.stability_runs)
            runs = [self._baseline(replace(trial, engine=Engine.PLAIN), repeat) for repeat in repeats]
            known.repeats = [run for run in runs if run and self._usable(run)]
        if baseline.passed and (planning := mutant_planning(self._started)):
            planned = self._ask(planning, MutantsPlanned)
            if planned and (plan := planned.result[trial.test.project_id]).mutants:
                self._follow_mutants(replace(trial, engine=baseline.engine), plan)

    def _settle_baseline(self, trial: Trial) -> Run | None:
        """What does not clearly pass on the fast engine is confirmed on the plain one, unless the cause is proved."""
        first, static = self._baseline(trial), self.evidence.static
        if first is None or (first.passed and not first.in_doubt) or first.engine is Engine.PLAIN:
            return first
        if static is None:
            return None
        if static.facts.gates or first.cause in (Cause.LOADING, Cause.MISSING_PACKAGE):
            return first
        second = self._baseline(replace(trial, engine=Engine.PLAIN))
        if second and not second.outage and second.outcome is not first.outcome:
            self.evidence.overruled = first
        return first if first.passed and second and second.passed else second

    def _follow_mutants(self, trial: Trial, plan: MutationPlan) -> None:
        known = self.evidence
        wanted = [self._control(trial, plan, 0), self._control(trial, plan, CLOCK_SHIFT)]
        if wanted[1] and wanted[1].may_blame_the_date:
            wanted.append(self._control(trial, plan, 0, repeat=1))
        known.controls = list(filter(None, wanted)) if all(wanted) else []
        if not known.controls or known.why_mutants_do_not_count:
            return
        controls, trial_key = Controls(known.controls[0], tuple(known.controls[1:])), self._key(trial)
        known.pairs = {}
        for probe, mutant in enumerate(plan.mutants):
            if mutant.mutant_id in controls.reached:
                key = digest("mutant", trial_key, mutant.mutant_id)
                ran = self._ask(RunMutant(key, self._started.start, trial, plan, probe, controls), MutantRan)
                known.pairs[mutant.mutant_id] = ran.result if ran and self._usable(ran.run) else None

    def _baseline(self, trial: Trial, repeat: int = 0) -> Run | None:
        kind = RunBaseline if trial.engine is self._started.engine and not repeat else RerunBaseline
        job = kind(digest("baseline", self._key(trial), repeat), self._started.start, trial)
        return ran.result if (ran := self._ask(job, BaselineRan)) else None

    def _control(self, trial: Trial, plan: MutationPlan, clock_shift: float, repeat: int = 0) -> ControlRun | None:
        key = digest("control", self._key(trial), plan.digest, clock_shift, repeat)
        ran = self._ask(RunControl(key, self._started.start, trial, plan, clock_shift), ControlRan)
        return ran.result if ran and self._usable(ran.run) else None

    def _key(self, trial: Trial) -> str:
        test, conditions = trial.test, (self._started.interpreter, self._started.browser)
        return digest(
            ENGINE_VERSION,
            test.behave_project.digest,
            test.location,
            trial.application.digest,
            trial.engine,
            conditions,
        )

    def _ask(self, job: Job, kind: type[A]) -> A | None:
        answer = self._state.answer(job.key, kind)
        if answer is None:
            self.jobs.append(job)
        return answer

    def _usable(self, run: Run) -> bool:
        if run.outage and run.failure:
            self.evidence.outages.append(run.failure.message)
        return not run.outage
