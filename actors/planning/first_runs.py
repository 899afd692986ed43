"""Follows the first runs of a test: alone, and within the suite's own run."""

from dataclasses import replace
from typing import NamedTuple

from actors.jobs import RerunBaseline, RunBaseline, RunSuite, Trial
from actors.log.events import BaselineRan, SuiteRan
from actors.planning.lookup import AnswerLookup
from scoring.model.applications import Application
from scoring.model.inventory import Inventory, ScenarioPlace, Test
from scoring.model.recording import recording_for
from scoring.model.runs import Cause, Engine, Outcome, Run
from scoring.model.suite_run import SuiteRun
from scoring.model.trace import TracedRun
from scoring.runners.base import SuiteOrder

# A flaky test looks like one that depends on the order, and a search through all earlier tests takes a whole suite.
SECONDS_TO_SEARCH = 120
SECONDS_TO_SEARCH_QUICKLY = 15

Places = tuple[ScenarioPlace, ...]


class FirstRuns(NamedTuple):
    trial: Trial
    """This runs the test alone, with what the first runs recorded."""
    alone: TracedRun
    in_suite: Run | None = None
    """Says how the test ended in the suite's own run, if that came to it."""
    after: Places = ()
    in_order: TracedRun | None = None
    """This is the test's run after those scenarios, if that was tried."""

    @property
    def depends_on_order(self) -> bool:
        return self.in_order is not None and _end_otherwise(self.alone, self.in_order)


def first_runs_of(lookup: AnswerLookup, test: Test) -> FirstRuns | None:
    """Returns None until the first runs are in, and for a test with no application."""
    application = lookup.application(test.project_id)
    if application is None:
        return None
    suite = ask_suite(lookup)
    if has_a_suite_run(lookup) and lookup.order.awaits_its_rows(test, suite):
        return None
    trial = first_trial(lookup, test, application)
    alone = ask_baseline(lookup, trial)
    if alone is None or (suite is None and has_a_suite_run(lookup)):
        return None
    first_runs = _with_dependence(
        lookup, FirstRuns(trial, alone, _ending_in(lookup.order, suite, trial.place, alone)), suite
    )
    if first_runs is None:
        return None
    recorded = alone.recording
    if first_runs.in_order and first_runs.depends_on_order:
        recorded = first_runs.in_order.recording
    return first_runs._replace(trial=replace(trial, recording=trial.recording + recorded))


def first_trial(lookup: AnswerLookup, test: Test, application: Application) -> Trial:
    """Returns how a test runs before anything is known of it: alone, and with the user's own recording."""
    recording = recording_for(test.record_key, lookup.started.recordings)
    return Trial(test, application, lookup.started.engine, recording=recording, place=lookup.order.place_of(test))


def has_a_suite_run(lookup: AnswerLookup) -> bool:
    """Only a user's own project has one, and the starts of older releases made none."""
    change = lookup.started.scope.since
    if change and not change.needs_the_suites_run:
        return False
    return lookup.keys.versions.layout > 1 and _served_application(lookup) is not None and lookup.order.needs_a_run


def ask_suite(lookup: AnswerLookup) -> SuiteRun | None:
    application = _served_application(lookup)
    if application is None or not has_a_suite_run(lookup):
        return None
    started = lookup.started
    recording = tuple(exchange for exchanges in started.recordings.values() for exchange in exchanges)
    trial = Trial(
        started.inventory.whole.tests[0], application, started.engine, recording=recording, after=lookup.order.chosen
    )
    key = lookup.keys.suite_run
    ran = lookup.ask(RunSuite(key, started.start, trial), SuiteRan)
    if ran:
        if ran.run.failure and ran.run.cause in (Cause.BROWSER, Cause.RUNNER):
            lookup.outages.append(f"The suite's own run could not be made. {ran.run.failure.message}")
        return ran.result
    if lookup.state.answer(key):  # it was set aside, and the tests go on alone
        return SuiteRun(run=Run(engine=started.engine, outcome=Outcome.ENV_ERROR, seconds=0))
    return None


def revised_inventory(lookup: AnswerLookup) -> Inventory | None:
    """Returns the tests that the suite's own run has shown, if they differ from the start's."""
    suite = ask_suite(lookup)
    if suite is None:
        return None
    inventory = lookup.started.inventory
    if inventory.shard is None:
        return lookup.order.with_real_rows(inventory, suite)
    whole = inventory.changed(tests=inventory.whole.tests, shard=None)
    revised = lookup.order.with_real_rows(whole, suite)
    if revised is None:
        return None
    return revised.as_shard(inventory.shard, {test.suite_key for test in inventory.tests})


def awaits_revision(lookup: AnswerLookup) -> bool:
    return ask_suite(lookup) is None or revised_inventory(lookup) is not None


def ask_baseline(lookup: AnswerLookup, trial: Trial, repeat: int = 0) -> TracedRun | None:
    started = lookup.started
    is_rerun = trial.engine is not started.engine or repeat or trial.variation
    kind = RerunBaseline if is_rerun else RunBaseline
    ran = lookup.ask(kind(lookup.keys.baseline(trial, repeat), started.start, trial), BaselineRan)
    return ran.result if ran else None


def _served_application(lookup: AnswerLookup) -> Application | None:
    inventory = lookup.started.inventory
    if inventory.served_application is None:
        return None
    return lookup.application(inventory.whole.tests[0].project_id)


def _ending_in(order: SuiteOrder, suite: SuiteRun | None, place: ScenarioPlace | None, alone: Run) -> Run | None:
    if not (suite and place):
        return None
    scenario = suite.by_place.get(place)
    if scenario is None or scenario.outcome is None:
        return None
    if scenario.outcome is Outcome.PASS and alone.failure and order.may_pass_despite(alone.failure):
        return None
    return Run(engine=suite.run.engine, outcome=scenario.outcome, seconds=0, failure=scenario.failure)


def _with_dependence(lookup: AnswerLookup, first_runs: FirstRuns, suite: SuiteRun | None) -> FirstRuns | None:
    """Looks for the earlier scenarios after which the test ends otherwise than alone.

    Returns None while a run is still to come.
    """
    trial = first_runs.trial
    in_suite = first_runs.in_suite
    if suite and trial.place and in_suite and _end_otherwise(first_runs.alone, in_suite):
        suspects = _suspects(lookup, first_runs, suite.ended_before(trial.place), suite.seconds_per_scenario)
        return None if suspects is None else _with_few_earlier(lookup, first_runs, suspects)
    if not first_runs.alone.failed:
        return first_runs
    # It may need a scenario that was not selected, or that the suite's own run did not reach.
    earlier = lookup.order.earlier_in_its_file(trial.test)
    if earlier and (in_suite is None or not lookup.order.record_keys.keys() >= set(earlier)):
        return _tried_after(lookup, first_runs, earlier)
    return first_runs


def _suspects(lookup: AnswerLookup, first_runs: FirstRuns, earlier: Places, seconds_each: float) -> list[Places] | None:
    """Returns the earlier scenarios to try, cheapest first. In a long suite, only a test that needs some gets all."""
    own_file = tuple(place for place in earlier if place.file == first_runs.trial.test.file)
    seconds = SECONDS_TO_SEARCH_QUICKLY if lookup.started.scope.is_quick else SECONDS_TO_SEARCH
    if len(earlier) * seconds_each <= seconds:
        return [own_file, earlier]
    if first_runs.alone.passed:
        return [own_file, earlier[-max(1, int(seconds / seconds_each)) :]]
    again = ask_baseline(lookup, replace(first_runs.trial, engine=Engine.PLAIN))
    if again is None:
        return None
    # Any one test may do, if it only warms the server up.
    return [] if again.passed else [own_file, earlier[-1:], earlier]


def _with_few_earlier(lookup: AnswerLookup, first_runs: FirstRuns, suspects: list[Places]) -> FirstRuns | None:
    """Tries each in turn, and halves the first that makes the difference for as long as one half is enough."""
    candidates = [places for places in dict.fromkeys(suspects) if places]
    while candidates:
        tried = _tried_after(lookup, first_runs, candidates.pop(0))
        if tried is None:
            return None
        if tried.depends_on_order:
            first_runs = tried
            middle = len(tried.after) // 2
            if middle == 0:
                break
            candidates = [tried.after[middle:], tried.after[:middle]]
    return first_runs


def _tried_after(lookup: AnswerLookup, first_runs: FirstRuns, after: Places) -> FirstRuns | None:
    in_order = ask_baseline(lookup, replace(first_runs.trial, after=after))
    if in_order is None:
        return None
    if in_order.outage and in_order.failure:
        lookup.outages.append(in_order.failure.message)
    return first_runs._replace(after=after, in_order=in_order)


def _end_otherwise(one: Run, other: Run) -> bool:
    return bool(one.ending and other.ending) and one.ending is not other.ending
