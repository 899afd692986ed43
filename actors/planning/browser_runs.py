"""Follows a test through its browser jobs, as far as the log has answers."""

from dataclasses import replace

from actors.jobs import RunCoverage, Trial
from actors.log.events import CoverageRan
from actors.planning.choice import chosen_plan
from actors.planning.first_runs import FirstRuns, ask_baseline, ask_suite, first_runs_of
from actors.planning.lookup import AnswerLookup
from actors.planning.mutant_runs import MutantRuns
from actors.planning.projects import follow_project
from actors.planning.sources import ask_survey_run
from scoring.causes.attribution import needs_confirmation, needs_experiments
from scoring.causes.attribution.experiments import is_progress, variations
from scoring.model.coverage import CoverageMethod
from scoring.model.experiments import Experiment
from scoring.model.inventory import ScenarioPlace, Test
from scoring.model.mutants import MutationPlan
from scoring.model.runs import Cause, Engine, Outcome
from scoring.model.trace import TracedRun
from scoring.scores.evidence import Dependence, ProjectEvidence, TestEvidence

# The logs of earlier engines lack that run.
FIRST_TO_AWAIT = 11


class BrowserRuns:
    def __init__(self, lookup: AnswerLookup, evidence: TestEvidence, *, stops_at_controls: bool = False) -> None:
        self._lookup = lookup
        self._stops_at_controls = stops_at_controls
        self._started = lookup.started
        self._evidence = evidence
        self.trial: Trial | None = None
        """Says how the test runs, once its baseline has settled that."""

    def follow(self) -> None:
        """Adds to the evidence what the runs so far have shown."""
        first_runs = first_runs_of(self._lookup, self._evidence.test)
        project = follow_project(self._lookup, self._evidence.test.project_id)
        self._evidence.source = project.source
        self._evidence.is_to_face_mutants = self._started.mutation is not None
        self._evidence.is_served = project.application is not None and project.application.is_served
        if first_runs and project.application:
            self._follow_runs(first_runs, project)

    def _follow_runs(self, first_runs: FirstRuns, project: ProjectEvidence) -> None:
        known = self._evidence
        sources = project.sources.instrumented if project.sources else None
        if sources and project.application:
            ask_survey_run(self._lookup, first_runs, project.application, sources)
        trial, baseline = self._settle_order(first_runs, replace(first_runs.trial, mirror=project.application))
        known.baseline = baseline
        if baseline is None or not self._lookup.is_usable(baseline):
            return
        if (baseline.passed or baseline.failed) and not self._stops_at_controls:
            # In real time, since skipping it hides races.
            repeats = range(1, self._started.scope.stability_runs)
            runs = [self._baseline(replace(trial, engine=Engine.PLAIN), repeat) for repeat in repeats]
            known.repeats = [run for run in runs if run and self._lookup.is_usable(run)]
        if known.overruled:
            usable = self._trial_after_overruling(trial, baseline)
            if usable is None:
                return
            trial = usable
        instrumented = replace(trial, sources=sources) if sources and sources.files else trial
        self.trial = instrumented
        if baseline.failed or project.coverage_map or project.plan:
            known.unwatched = baseline.unwatched
        if not self._stops_at_controls:
            self._follow_diagnosis(trial, instrumented, baseline, project)
        if baseline.passed and project.plan and project.plan.mutants and not baseline.unwatched:
            proved = replace(instrumented, conversation=baseline.conversation)
            self._follow_mutants(MutantRuns(self._lookup, known, proved, project.plan), project)

    def _trial_after_overruling(self, trial: Trial, plain: TracedRun) -> Trial | None:
        """A test that only outran its server may stay on the fast engine. Returns None until that has been tried."""
        if plain.passed and trial.application.is_served and self._lookup.keys.versions.engine >= FIRST_TO_AWAIT:
            patient = replace(trial, awaits_answers=True)
            run = self._baseline(patient)
            if run is None:
                return None
            if run.passed and not run.in_doubt:
                self._evidence.races_its_server = True
                return patient
        return replace(trial, engine=Engine.PLAIN)

    def _follow_diagnosis(
        self, trial: Trial, instrumented: Trial, baseline: TracedRun, project: ProjectEvidence
    ) -> None:
        if project.coverage_map and baseline.trace.steps and not (baseline.unwatched or baseline.skip_reason):
            self._follow_coverage(instrumented, project.coverage_map.method)
        if baseline.failed:
            self._follow_experiments(trial, baseline)

    def _follow_mutants(self, runs: MutantRuns, project: ProjectEvidence) -> None:
        if self._stops_at_controls:
            runs.follow_controls()
        elif self._started.scope.since:
            runs.follow_turn(project, self._finished_evidence)
        else:
            runs.follow(lambda plan: chosen_plan(self._lookup, self._evidence.test.project_id, plan, _controlled))

    def _settle_order(self, first_runs: FirstRuns, alone: Trial) -> tuple[Trial, TracedRun | None]:
        """Returns the trial and its baseline. The test runs after other scenarios if that changes how it ends."""
        known = self._evidence
        in_order = replace(alone, after=first_runs.after)
        baseline = self._settle_baseline(alone, first_runs.alone)
        if baseline is None:
            return alone, None
        if first_runs.in_order and first_runs.depends_on_order and baseline.ending is first_runs.alone.ending:
            confirmed: TracedRun | None = first_runs.in_order
            if not first_runs.in_order.passed:
                confirmed = self._settle_baseline(in_order, first_runs.in_order)
            if confirmed is None or confirmed.outage:
                return in_order, confirmed
            if confirmed.ending is not baseline.ending:
                known.dependence = Dependence(baseline, tuple(map(self._name_of, first_runs.after)))
                return in_order, confirmed
        self._note_the_suites_ending(first_runs, baseline)
        return alone, baseline

    def _note_the_suites_ending(self, first_runs: FirstRuns, baseline: TracedRun) -> None:
        """For a test that depends on no other, notes it if the suite's own run ended otherwise or did not reach it."""
        known = self._evidence
        if self._lookup.outages or not (baseline.passed or baseline.failed):
            return
        if first_runs.in_suite:
            if {first_runs.in_suite.ending, baseline.ending} == {Outcome.PASS, Outcome.FAIL} and not known.overruled:
                known.unrepeated = TracedRun(**dict(first_runs.in_suite))
            return
        suite = ask_suite(self._lookup)
        if suite and suite.run.cause not in (Cause.LOADING, Cause.MISSING_PACKAGE, Cause.HOOK):
            known.suite_stopped = suite.run.failure

    def _name_of(self, place: ScenarioPlace) -> str:
        return self._lookup.order.record_keys.get(place) or place.node or f"{place.file}:{place.line}"

    def _settle_baseline(self, trial: Trial, first: TracedRun) -> TracedRun | None:
        """What does not clearly pass on the fast engine is confirmed on the plain one, unless the cause is proved."""
        if (first.passed and not first.in_doubt) or first.engine is Engine.PLAIN:
            return first
        if first.skip_reason and not first.trace.requests:  # no page has had a say in it
            return first
        case = self._evidence.case(first)
        if case is None:
            return None
        if not (first.passed or first.outage or needs_confirmation(case)):
            return first
        second = self._baseline(replace(trial, engine=Engine.PLAIN))
        if second and not second.outage and second.outcome is not first.outcome:
            self._evidence.overruled = first
        if first.passed and second and second.passed:
            return first
        return second

    def _follow_experiments(self, trial: Trial, baseline: TracedRun) -> None:
        """Asks for one experiment after another, until the test passes."""
        case = self._evidence.case(baseline)
        conditions = self._started.browser
        if case is None or conditions is None or not needs_experiments(case):
            return
        if not self._started.scope.experiments:  # nobody is blamed for what one might have explained
            self._evidence.awaits_experiments = True
            return
        for variation in variations(
            case, locale=conditions.locale, stubs=conditions.stubs, is_seeded=trial.engine is Engine.FAST
        ):
            run = self._baseline(replace(trial, variation=variation))
            if run and is_progress(case, variation, run):  # progress counts only if it repeats
                run = self._baseline(replace(trial, variation=variation), repeat=1)
            if run is None or not self._lookup.is_usable(run):
                self._evidence.awaits_experiments = True
                return
            self._evidence.experiments.append(Experiment(**dict(variation), run=run))
            if run.passed:
                return

    def _follow_coverage(self, trial: Trial, method: CoverageMethod) -> None:
        key = self._lookup.keys.coverage(trial, method)
        ran = self._lookup.ask(RunCoverage(key, self._started.start, trial.source, method, trial), CoverageRan)
        if ran and self._lookup.is_usable(ran.run):
            self._evidence.coverage = ran.result
        else:
            self._evidence.coverage = None

    def _baseline(self, trial: Trial, repeat: int = 0) -> TracedRun | None:
        return ask_baseline(self._lookup, trial, repeat)

    def _finished_evidence(self, other: Test) -> TestEvidence | None:
        """Returns None while the other test has jobs left. This test then waits for them by asking for them too."""
        return _evidence_of(self._lookup, other, stops_at_controls=False)


def plan_to_report(lookup: AnswerLookup, project_id: str, plan: MutationPlan) -> MutationPlan:
    """Returns the mutants that are run. Until the controls have decided that, it returns the fair sample."""
    return chosen_plan(lookup, project_id, plan, _controlled) or plan.with_only(plan.pool[: plan.places])


def _controlled(lookup: AnswerLookup, test: Test) -> TestEvidence | None:
    return _evidence_of(lookup, test, stops_at_controls=True)


def _evidence_of(waiting: AnswerLookup, test: Test, *, stops_at_controls: bool) -> TestEvidence | None:
    lookup = AnswerLookup(waiting.state)
    evidence = TestEvidence(test, None if test.has_no_rows else lookup.static(test))
    try:
        BrowserRuns(lookup, evidence, stops_at_controls=stops_at_controls).follow()
    except Exception:  # noqa: BLE001 - that test reports the crash, and must not hold up the others
        return TestEvidence(test)
    waiting.jobs += lookup.jobs
    waiting.refused += lookup.refused
    if lookup.jobs or lookup.refused:
        return None
    return evidence
