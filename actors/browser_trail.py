"""The way of a test through its browser jobs, as far as the log has answers."""

from dataclasses import replace

from actors.asking import Asker
from actors.events import BaselineRan, ControlRan, MutantRan, MutantsPlanned
from actors.jobs import PlanMutants, RerunBaseline, RunBaseline, RunControl, RunMutant, Trial
from scoring.evidence import TestEvidence
from scoring.mutation.mutants import MutationPlan
from scoring.mutation.pairs import ControlRun, Controls
from scoring.runs import Cause, Engine, Run
from scoring.values import digest

# Part of the job keys. Raise one when a change of ours can alter the answers of its jobs.
OPERATORS_VERSION = 1
ENGINE_VERSION = 1

# A day, an hour, a minute and a second, so that any time which a page shows comes out different.
CLOCK_SHIFT = 25 * 3600 + 61.0


def mutation_plans(asker: Asker) -> dict[str, MutationPlan]:
    """One job for the whole run, since a cap on the total is shared among the projects."""
    started = asker.started
    if started.mutation is None:
        return {}
    key = digest("plan", OPERATORS_VERSION, started.inventory.applications_digest, started.mutation)
    job = PlanMutants(key, started.start, started.inventory.applications, started.mutation)
    return planned.result if (planned := asker.ask(job, MutantsPlanned)) else {}


class BrowserTrail:
    def __init__(self, asker: Asker, evidence: TestEvidence) -> None:
        self._asker, self._started, self._evidence = asker, asker.started, evidence

    def follow(self) -> None:
        """Adds to the evidence what the runs so far have shown."""
        test = self._evidence.test
        if application := self._started.inventory.applications.get(test.project_id):
            self._follow_runs(Trial(test, application, self._started.engine))

    def _follow_runs(self, trial: Trial) -> None:
        known = self._evidence
        baseline = known.baseline = self._settle_baseline(trial)
        if baseline is None or not self._usable(baseline):
            return
        if baseline.passed or baseline.failed:
            # In real time, since skipping it hides races.
            repeats = range(1, self._started.scope.stability_runs)
            runs = [self._baseline(replace(trial, engine=Engine.PLAIN), repeat) for repeat in repeats]
            known.repeats = [run for run in runs if run and self._usable(run)]
        plan = mutation_plans(self._asker).get(trial.test.project_id) if baseline.passed else None
        if plan and plan.mutants:
            self._follow_mutants(replace(trial, engine=baseline.engine), plan)

    def _settle_baseline(self, trial: Trial) -> Run | None:
        """What does not clearly pass on the fast engine is confirmed on the plain one, unless the cause is proved."""
        first, static = self._baseline(trial), self._evidence.static
        if first is None or (first.passed and not first.in_doubt) or first.engine is Engine.PLAIN:
            return first
        if static is None:
            return None
        if static.facts.gates or first.cause in (Cause.LOADING, Cause.MISSING_PACKAGE):
            return first
        second = self._baseline(replace(trial, engine=Engine.PLAIN))
        if second and not second.outage and second.outcome is not first.outcome:
            self._evidence.overruled = first
        return first if first.passed and second and second.passed else second

    def _follow_mutants(self, trial: Trial, plan: MutationPlan) -> None:
        known = self._evidence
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
                ran = self._asker.ask(RunMutant(key, self._started.start, trial, plan, probe, controls), MutantRan)
                known.pairs[mutant.mutant_id] = ran.result if ran and self._usable(ran.run) else None

    def _baseline(self, trial: Trial, repeat: int = 0) -> Run | None:
        kind = RunBaseline if trial.engine is self._started.engine and not repeat else RerunBaseline
        job = kind(digest("baseline", self._key(trial), repeat), self._started.start, trial)
        return ran.result if (ran := self._asker.ask(job, BaselineRan)) else None

    def _control(self, trial: Trial, plan: MutationPlan, clock_shift: float, repeat: int = 0) -> ControlRun | None:
        key = digest("control", self._key(trial), plan.digest, clock_shift, repeat)
        ran = self._asker.ask(RunControl(key, self._started.start, trial, plan, clock_shift), ControlRan)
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

    def _usable(self, run: Run) -> bool:
        if run.outage and run.failure:
            self._asker.outages.append(run.failure.message)
        return not run.outage
