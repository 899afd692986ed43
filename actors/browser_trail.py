"""The way of a test through its browser jobs, as far as the log has answers."""

from dataclasses import replace

from actors.asking import Asker
from actors.events import BaselineRan, ControlRan, CoverageRan, MutantRan
from actors.jobs import RerunBaseline, RunBaseline, RunControl, RunCoverage, RunMutant, Trial
from actors.project_trail import COVERAGE_VERSION, follow_project
from scoring.attribution import needs_confirmation, needs_experiments
from scoring.attribution.experiments import is_progress, variations
from scoring.coverage import CoverageMethod
from scoring.evidence import ProjectEvidence, TestEvidence
from scoring.experiments import Experiment
from scoring.mutation.mutants import MutationPlan
from scoring.mutation.pairs import ControlRun, Controls
from scoring.recording import Recording, recording_for
from scoring.runs import Engine, Run
from scoring.trace import TracedRun
from scoring.values import digest

# Part of the job keys. Raise it when a change of ours can alter the answers.
ENGINE_VERSION = 3

# A day, an hour, a minute and a second, so that any time which a page shows comes out different.
CLOCK_SHIFT = 25 * 3600 + 61.0


class BrowserTrail:
    def __init__(self, asker: Asker, evidence: TestEvidence) -> None:
        self._asker, self._started, self._evidence = asker, asker.started, evidence

    def follow(self) -> None:
        """Adds to the evidence what the runs so far have shown."""
        if trial := self._first_trial():
            project = follow_project(self._asker, trial.test.project_id)
            self._evidence.source = project.source
            if first := self._baseline(trial):
                self._follow_runs(replace(trial, recording=trial.recording + first.recording), first, project)

    def recording(self) -> Recording:
        """The user's, and what the first run added to it."""
        trial = self._first_trial()
        first = self._baseline(trial) if trial else None
        return trial.recording + first.recording if trial and first else ()

    def _first_trial(self) -> Trial | None:
        test, started = self._evidence.test, self._started
        if application := started.inventory.applications.get(test.project_id):
            return Trial(
                test, application, started.engine, recording=recording_for(test.record_key, started.recordings)
            )
        return None

    def _follow_runs(self, trial: Trial, first: TracedRun, project: ProjectEvidence) -> None:
        known = self._evidence
        baseline = known.baseline = self._settle_baseline(trial, first)
        if baseline is None or not self._usable(baseline):
            return
        if baseline.passed or baseline.failed:
            # In real time, since skipping it hides races.
            repeats = range(1, self._started.scope.stability_runs)
            runs = [self._baseline(replace(trial, engine=Engine.PLAIN), repeat) for repeat in repeats]
            known.repeats = [run for run in runs if run and self._usable(run)]
        trial = replace(trial, engine=Engine.PLAIN) if known.overruled else trial
        if project.coverage_map and baseline.trace.steps:
            self._follow_coverage(trial, project.coverage_map.method)
        if baseline.failed:
            self._follow_experiments(trial, baseline)
        elif baseline.passed and project.plan and project.plan.mutants:
            self._follow_mutants(trial, project.plan)

    def _settle_baseline(self, trial: Trial, first: TracedRun) -> TracedRun | None:
        """What does not clearly pass on the fast engine is confirmed on the plain one, unless the cause is proved."""
        if (first.passed and not first.in_doubt) or first.engine is Engine.PLAIN:
            return first
        if (case := self._evidence.case(first)) is None:
            return None
        if not (first.passed or first.outage or needs_confirmation(case)):
            return first
        second = self._baseline(replace(trial, engine=Engine.PLAIN))
        if second and not second.outage and second.outcome is not first.outcome:
            self._evidence.overruled = first
        return first if first.passed and second and second.passed else second

    def _follow_experiments(self, trial: Trial, baseline: TracedRun) -> None:
        """One after another, until the test passes."""
        case, conditions = self._evidence.case(baseline), self._started.browser
        if case is None or conditions is None or not needs_experiments(case):
            return
        for variation in variations(
            case, locale=conditions.locale, stubs=conditions.stubs, is_seeded=trial.engine is Engine.FAST
        ):
            run = self._baseline(replace(trial, variation=variation))
            if run and is_progress(case, variation, run):  # only twice is no luck
                run = self._baseline(replace(trial, variation=variation), repeat=1)
            if run is None or not self._usable(run):
                self._evidence.awaits_experiments = True
                return
            self._evidence.experiments.append(Experiment(**dict(variation), run=run))
            if run.passed:
                return

    def _follow_coverage(self, trial: Trial, method: CoverageMethod) -> None:
        key = digest("covered", COVERAGE_VERSION, self._key(trial), method)
        ran = self._asker.ask(RunCoverage(key, self._started.start, trial.application, method, trial), CoverageRan)
        self._evidence.coverage = ran.result if ran and self._usable(ran.run) else None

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
            if mutant.mutant_id in controls.reached and mutant.mutant_id not in controls.infected:
                known.pairs[mutant.mutant_id] = controls.pruned
            elif mutant.mutant_id in controls.reached:
                key = digest("mutant", trial_key, mutant.shared_effect or mutant.mutant_id)
                ran = self._asker.ask(RunMutant(key, self._started.start, trial, plan, probe, controls), MutantRan)
                known.pairs[mutant.mutant_id] = ran.result if ran and self._usable(ran.run) else None

    def _baseline(self, trial: Trial, repeat: int = 0) -> TracedRun | None:
        kind = (
            RunBaseline if trial.engine is self._started.engine and not (repeat or trial.variation) else RerunBaseline
        )
        job = kind(digest("baseline", self._key(trial), repeat), self._started.start, trial)
        return ran.result if (ran := self._asker.ask(job, BaselineRan)) else None

    def _control(self, trial: Trial, plan: MutationPlan, clock_shift: float, repeat: int = 0) -> ControlRun | None:
        key = digest("control", self._key(trial), plan.digest, clock_shift, repeat)
        ran = self._asker.ask(RunControl(key, self._started.start, trial, plan, clock_shift), ControlRan)
        return ran.result if ran and self._usable(ran.run) else None

    def _key(self, trial: Trial) -> str:
        test, conditions = (
            trial.test,
            (self._started.interpreter, self._started.browser, self._started.recordings_digest),
        )
        return digest(
            ENGINE_VERSION,
            test.behave_project.digest,
            test.location,
            trial.application.digest,
            trial.engine,
            trial.variation,
            conditions,
        )

    def _usable(self, run: Run) -> bool:
        if run.outage and run.failure:
            self._asker.outages.append(run.failure.message)
        return not run.outage
