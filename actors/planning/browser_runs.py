"""Follows a test through its browser jobs, as far as the log has answers."""

from dataclasses import replace

from actors.jobs import RunControl, RunCoverage, RunMutant, RunMutantInTurn, Trial
from actors.log.events import ControlRan, CoverageRan, MutantRan
from actors.log.keys import Keys
from actors.planning.first_runs import FirstRuns, ask_baseline, ask_suite, first_runs_of
from actors.planning.lookup import AnswerLookup
from actors.planning.projects import follow_project
from actors.planning.sources import ask_survey_run
from actors.planning.turns import killed_in_earlier_turns, may_run
from sandbox.targets import target_of
from scoring.causes.attribution import needs_confirmation, needs_experiments
from scoring.causes.attribution.experiments import is_progress, variations
from scoring.model.coverage import CoverageMethod
from scoring.model.experiments import Experiment
from scoring.model.inventory import ScenarioPlace, Test
from scoring.model.mutants import MutationPlan
from scoring.model.pairs import ControlRun, Controls, MutantRun, Verdict
from scoring.model.runs import Cause, Engine, Outcome, Run
from scoring.model.trace import TracedRun
from scoring.runners import analyser_of
from scoring.scores.evidence import Dependence, ProjectEvidence, TestEvidence

# A day, an hour, a minute and a second, so that any time which a page shows comes out different.
CLOCK_SHIFT = 25 * 3600 + 61.0


class BrowserRuns:
    def __init__(self, lookup: AnswerLookup, evidence: TestEvidence) -> None:
        self._lookup = lookup
        self._started = lookup.started
        self._evidence = evidence
        self.trial: Trial | None = None
        """Says how the test runs, once its baseline has settled that."""

    def follow(self) -> None:
        """Adds to the evidence what the runs so far have shown."""
        first_runs = first_runs_of(self._lookup, self._evidence.test)
        project = follow_project(self._lookup, self._evidence.test.project_id)
        self._evidence.source = project.source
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
        if baseline is None or not self._check_usable(baseline):
            return
        if baseline.passed or baseline.failed:
            # In real time, since skipping it hides races.
            repeats = range(1, self._started.scope.stability_runs)
            runs = [self._baseline(replace(trial, engine=Engine.PLAIN), repeat) for repeat in repeats]
            known.repeats = [run for run in runs if run and self._check_usable(run)]
        if known.overruled:
            trial = replace(trial, engine=Engine.PLAIN)
        instrumented = replace(trial, sources=sources) if sources and sources.files else trial
        self.trial = instrumented
        if baseline.failed or project.coverage_map or project.plan:
            known.unwatched = baseline.unwatched
        if project.coverage_map and baseline.trace.steps and not baseline.unwatched:
            self._follow_coverage(instrumented, project.coverage_map.method)
        if baseline.failed:
            self._follow_experiments(trial, baseline)
        elif baseline.passed and project.plan and project.plan.mutants and not baseline.unwatched:
            proved = replace(instrumented, conversation=baseline.conversation)
            if self._started.scope.since:
                self._follow_turn(proved, project, project.plan)
            else:
                self._follow_mutants(proved, project.plan)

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
        return self._lookup.order.record_keys.get(place) or f"{place.file}:{place.line}"

    def _settle_baseline(self, trial: Trial, first: TracedRun) -> TracedRun | None:
        """What does not clearly pass on the fast engine is confirmed on the plain one, unless the cause is proved."""
        if (first.passed and not first.in_doubt) or first.engine is Engine.PLAIN:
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
            if run is None or not self._check_usable(run):
                self._evidence.awaits_experiments = True
                return
            self._evidence.experiments.append(Experiment(**dict(variation), run=run))
            if run.passed:
                return

    def _follow_coverage(self, trial: Trial, method: CoverageMethod) -> None:
        key = self._lookup.keys.coverage(trial, method)
        ran = self._lookup.ask(RunCoverage(key, self._started.start, trial.source, method, trial), CoverageRan)
        if ran and self._check_usable(ran.run):
            self._evidence.coverage = ran.result
        else:
            self._evidence.coverage = None

    def _follow_turn(self, trial: Trial, project: ProjectEvidence, plan: MutationPlan) -> None:
        """A test that can reach none of the mutants that are left needs no control."""
        killed = killed_in_earlier_turns(self._lookup, trial.test, project, self._kills_of)
        if killed is None:
            return
        left = [mutant for mutant in plan.mutants if mutant.mutant_id not in killed]
        if any(may_run(self._lookup, trial.test, project, mutant) for mutant in left):
            self._follow_mutants(trial, plan, killed)
        else:
            self._evidence.pairs = {}

    def _kills_of(self, other: Test) -> frozenset[str] | None:
        """Returns None while the other test has jobs left. This test then waits for them by asking for them too."""
        known = self._lookup.state.derived.kills
        if other.record_key not in known:
            lookup = AnswerLookup(self._lookup.state)
            evidence = TestEvidence(other, None if other.has_no_rows else lookup.static(other))
            BrowserRuns(lookup, evidence).follow()
            if lookup.jobs:
                self._lookup.jobs += lookup.jobs
                return None
            pairs = evidence.row.pairs if evidence.row else {}
            known[other.record_key] = frozenset(
                mutant_id for mutant_id, pair in pairs.items() if pair and pair.verdict is Verdict.KILLED
            )
        return known[other.record_key]

    def _follow_mutants(self, trial: Trial, plan: MutationPlan, killed: frozenset[str] = frozenset()) -> None:
        known = self._evidence
        known.controls = self._controls(trial, plan)
        if not known.controls or known.why_mutants_do_not_count:
            return
        controls = known.usable_controls
        known.pairs = {}
        for probe, mutant in enumerate(plan.mutants):
            mutant_id = mutant.mutant_id
            if mutant_id in killed:
                continue
            if target_of(mutant).controls_show_reach:
                if mutant_id in controls.reached and mutant_id in controls.infected:
                    known.pairs[mutant_id] = self._pair(trial, plan, probe, controls)
                elif mutant_id in controls.reached:
                    known.pairs[mutant_id] = controls.pruned
            elif analyser_of(trial.test).is_meant_for(trial.test, mutant.file):
                pair = self._pair(trial, plan, probe, controls)
                was_not_reached = pair is not None and pair.run.passed and not pair.mutant_ran
                if not was_not_reached:
                    known.pairs[mutant_id] = pair

    def _controls(self, trial: Trial, plan: MutationPlan) -> list[ControlRun]:
        """Returns the test's control runs, or an empty list until all are in."""
        unshifted = self._control(trial, plan, 0)
        change = self._started.scope.since
        if change and trial.test.record_key not in change.edited_tests:
            # With no score of its own, a test needs the second only where the time may decide what is pruned.
            if unshifted is None:
                return []
            in_pages = set(unshifted.reached) - set(unshifted.on_server)
            if not unshifted.read_clock or in_pages <= set(unshifted.infected):
                return [unshifted]
        shifted = self._control(trial, plan, CLOCK_SHIFT)
        wanted = [unshifted, shifted]
        if shifted and shifted.may_blame_the_date:
            wanted.append(self._control(trial, plan, 0, repeat=1))
        if not all(wanted):
            return []
        return [control for control in wanted if control]

    def _pair(self, trial: Trial, plan: MutationPlan, probe: int, controls: Controls) -> MutantRun | None:
        ran = self._lookup.ask(mutant_job(self._lookup.keys, trial, plan, probe, controls), MutantRan)
        if ran and self._check_usable(ran.run):
            return ran.result
        return None

    def _baseline(self, trial: Trial, repeat: int = 0) -> TracedRun | None:
        return ask_baseline(self._lookup, trial, repeat)

    def _control(self, trial: Trial, plan: MutationPlan, clock_shift: float, repeat: int = 0) -> ControlRun | None:
        key = self._lookup.keys.control(trial, plan, clock_shift, repeat)
        ran = self._lookup.ask(RunControl(key, self._started.start, trial, plan, clock_shift), ControlRan)
        if ran and self._check_usable(ran.run):
            return ran.result
        return None

    def _check_usable(self, run: Run) -> bool:
        """Says whether the run was free of an outage, and notes the outage if it was not."""
        if run.outage and run.failure:
            self._lookup.outages.append(run.failure.message)
        return not run.outage


def mutant_job(keys: Keys, trial: Trial, plan: MutationPlan, probe: int, controls: Controls) -> RunMutant:
    kind = RunMutantInTurn if keys.started.scope.since else RunMutant
    return kind(keys.mutant(trial, plan.mutants[probe]), keys.started.start, trial, plan, probe, controls)
