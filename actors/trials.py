"""The first runs of a test: alone, and within the suite's own run."""

from dataclasses import replace
from typing import NamedTuple

from actors.asking import Asker
from actors.events import BaselineRan, SuiteRan
from actors.jobs import RerunBaseline, RunBaseline, RunSuite, Trial
from scoring.inventory import Application, Inventory, ScenarioPlace, Test
from scoring.recording import recording_for
from scoring.runs import Cause, Outcome, Run
from scoring.suite_run import SuiteRun
from scoring.trace import TracedRun

# Alone, their failure is the test's. In the suite's own run, Behave may hold it against no scenario.
HOOKS_BEYOND_A_SCENARIO = ("after_all", "after_feature", "after_rule", "after_tag", "cleanup")


class Opening(NamedTuple):
    trial: Trial
    """The test alone, with what the first runs recorded."""
    alone: TracedRun
    in_suite: Run | None = None
    """How it ended in the suite's own run, if that came to it."""
    after: tuple[ScenarioPlace, ...] = ()
    in_order: TracedRun | None = None
    """Its run after those scenarios, if that was tried."""

    @property
    def depends_on_order(self) -> bool:
        return self.in_order is not None and _end_otherwise(self.alone, self.in_order)


def opening_of(asker: Asker, test: Test) -> Opening | None:
    """None until those runs are in, and for a test with no application."""
    application = asker.application(test.project_id)
    if application is None:
        return None
    suite = ask_suite(asker)
    if has_a_suite_run(asker) and asker.order.awaits_its_rows(test, suite):
        return None
    recording = recording_for(test.record_key, asker.started.recordings)
    trial = Trial(test, application, asker.started.engine, recording=recording, place=asker.order.place_of(test))
    alone = ask_baseline(asker, trial)
    if alone is None or (suite is None and has_a_suite_run(asker)):
        return None
    opening = _with_dependence(asker, Opening(trial, alone, _ending_in(suite, trial.place, alone)), suite)
    if opening is None:
        return None
    recorded = alone.recording
    if opening.in_order and opening.depends_on_order:
        recorded = opening.in_order.recording
    return opening._replace(trial=replace(trial, recording=recording + recorded))


def has_a_suite_run(asker: Asker) -> bool:
    """Only a user's own project has one, and the starts of older releases made none."""
    return asker.keys.versions.layout > 1 and _served(asker) is not None and asker.order.needs_a_run


def ask_suite(asker: Asker) -> SuiteRun | None:
    application = _served(asker)
    if application is None or not has_a_suite_run(asker):
        return None
    started = asker.started
    recording = tuple(exchange for exchanges in started.recordings.values() for exchange in exchanges)
    trial = Trial(
        started.inventory.tests[0], application, started.engine, recording=recording, after=asker.order.chosen
    )
    key = asker.keys.suite_run
    ran = asker.ask(RunSuite(key, started.start, trial), SuiteRan)
    if ran:
        if ran.run.failure and ran.run.cause in (Cause.BROWSER, Cause.RUNNER):
            asker.outages.append(f"The suite's own run could not be made. {ran.run.failure.message}")
        return ran.result
    if asker.state.answer(key):  # it was set aside, and the tests go on alone
        return SuiteRun(run=Run(engine=started.engine, outcome=Outcome.ENV_ERROR, seconds=0))
    return None


def revised_inventory(asker: Asker) -> Inventory | None:
    """The tests that the suite's own run has shown, if they differ from the start's."""
    suite = ask_suite(asker)
    return asker.order.with_real_rows(asker.started.inventory, suite) if suite else None


def awaits_revision(asker: Asker) -> bool:
    return ask_suite(asker) is None or revised_inventory(asker) is not None


def ask_baseline(asker: Asker, trial: Trial, repeat: int = 0) -> TracedRun | None:
    started = asker.started
    kind = RunBaseline if trial.engine is started.engine and not (repeat or trial.variation) else RerunBaseline
    ran = asker.ask(kind(asker.keys.baseline(trial, repeat), started.start, trial), BaselineRan)
    return ran.result if ran else None


def _served(asker: Asker) -> Application | None:
    application = asker.application(asker.started.inventory.tests[0].project_id)
    return application if application and application.is_served else None


def _ending_in(suite: SuiteRun | None, place: ScenarioPlace | None, alone: Run) -> Run | None:
    scenario = suite.by_place.get(place) if suite and place else None
    if suite is None or scenario is None or scenario.outcome is None:
        return None
    if scenario.outcome is Outcome.PASS and alone.failure and alone.failure.hook in HOOKS_BEYOND_A_SCENARIO:
        return None
    return Run(engine=suite.run.engine, outcome=scenario.outcome, seconds=0, failure=scenario.failure)


def _with_dependence(asker: Asker, opening: Opening, suite: SuiteRun | None) -> Opening | None:
    """Looks for the earlier scenarios after which the test ends otherwise than alone. None while a run is to come."""
    trial, in_suite = opening.trial, opening.in_suite
    if suite and trial.place and in_suite and _end_otherwise(opening.alone, in_suite):
        return _with_few_earlier(asker, opening, suite.ended_before(trial.place))
    if not opening.alone.failed:
        return opening
    # It may need a scenario that was not selected, or that the suite's own run did not reach.
    earlier = asker.order.earlier_in_its_file(trial.test)
    if earlier and (in_suite is None or not asker.order.record_keys.keys() >= set(earlier)):
        return _tried_after(asker, opening, earlier)
    return opening


def _with_few_earlier(asker: Asker, opening: Opening, earlier: tuple[ScenarioPlace, ...]) -> Opening | None:
    """Tries the test's own file, then all earlier scenarios, and halves them for as long as one half is enough."""
    own_file = tuple(place for place in earlier if place.file == opening.trial.test.feature_file)
    candidates = [places for places in dict.fromkeys([own_file, earlier]) if places]
    while candidates:
        tried = _tried_after(asker, opening, candidates.pop(0))
        if tried is None:
            return None
        if tried.depends_on_order:
            opening, middle = tried, len(tried.after) // 2
            candidates = [tried.after[middle:], tried.after[:middle]] if middle else []
    return opening


def _tried_after(asker: Asker, opening: Opening, after: tuple[ScenarioPlace, ...]) -> Opening | None:
    in_order = ask_baseline(asker, replace(opening.trial, after=after))
    if in_order is None:
        return None
    if in_order.outage and in_order.failure:
        asker.outages.append(in_order.failure.message)
    return opening._replace(after=after, in_order=in_order)


def _end_otherwise(one: Run, other: Run) -> bool:
    return bool(one.ending and other.ending) and one.ending is not other.ending
