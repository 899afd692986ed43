"""Gives two pure views of a state: what to do next, and what it all comes to.

Both follow each subject through its jobs in the same way. Planning takes the jobs that have no answer yet, and
scoring takes the evidence from those that have one, so the two cannot disagree.
"""

from collections.abc import Sequence
from contextlib import suppress

from actors.jobs import Job, Trial
from actors.log.events import RunStarted
from actors.log.state import State
from actors.planning.browser_runs import BrowserRuns, plan_to_report
from actors.planning.first_runs import first_runs_of, first_trial, revised_inventory
from actors.planning.inspections import follow_inspection
from actors.planning.lookup import AnswerLookup
from actors.planning.projects import follow_project
from actors.planning.retrials import follow_retrial
from actors.planning.reviews import follow_pairing, follow_reviews, follow_suite, follow_writing_request
from actors.planning.shards import OtherShardsTest, follow_shared_runs, other_shards_tests
from scoring.model.accounts import Accounts, accounts_of
from scoring.model.applications import Application
from scoring.model.crashes import crash_reason
from scoring.model.extra_work import ExtraWork, Inspection, Pairing, Retrial, WritingRequest
from scoring.model.inventory import Suite, Test
from scoring.model.recording import Recording
from scoring.report.evaluation import Evaluation, evaluation_of, report_of_one
from scoring.report.tests import TestReport
from scoring.scores.evidence import ProjectEvidence, SuiteEvidence, TestEvidence
from scoring.strengthening.proof import PLAIN_PASSES

Subject = Test | Suite | ExtraWork | OtherShardsTest


def subjects(state: State) -> list[Subject]:
    inventory = state.current.inventory
    return [*other_shards_tests(inventory), *inventory.tests, *inventory.suites, *state.current.extra_work]


def plan(state: State, subject: Subject) -> list[Job]:
    """Returns the ready, unanswered jobs. It takes one subject, so that an answer costs one test's planning."""
    lookup = AnswerLookup(state)
    if isinstance(subject, Suite):
        _follow_suite(lookup, subject)
    elif isinstance(subject, OtherShardsTest):
        with suppress(Exception):  # the shard's own tests wait for the same jobs, and so report the crash
            follow_shared_runs(lookup, subject)
    elif isinstance(subject, Pairing):
        follow_pairing(lookup, subject)
    elif isinstance(subject, Inspection):
        follow_inspection(lookup, subject)
    elif isinstance(subject, Retrial):
        follow_retrial(lookup, subject)
    elif isinstance(subject, WritingRequest):
        follow_writing_request(lookup, subject)
    else:
        _follow_test(lookup, subject)
    return lookup.jobs


def revised_start(state: State) -> RunStarted | None:
    """Returns the start to record again, if the suite's own run has shown other tests than the files do."""
    inventory = revised_inventory(AnswerLookup(state))
    if inventory is None:
        return None
    return state.current.model_copy(update={"inventory": inventory, "revision": state.current.revision + 1})


def evidence_of(state: State, test: Test) -> TestEvidence:
    return _follow_test(AnswerLookup(state), test)


def report_so_far(state: State, test: Test) -> TestReport:
    """Scores one test by its own runs. Another test may yet show that one of its mutants does not count."""
    plan = follow_project(AnswerLookup(state), test.project_id).plan
    if plan:
        plan = plan_to_report(AnswerLookup(state), test.project_id, plan)
    return report_of_one(evidence_of(state, test), plan, state.current.scope)


def trial_of(state: State, test: Test, application: Application) -> Trial:
    """Returns how the plan runs the test now: on which engine, after which scenarios and with which recording."""
    lookup = AnswerLookup(state)
    runs = BrowserRuns(lookup, TestEvidence(test, lookup.static(test)))
    runs.follow()
    if runs.trial:
        return runs.trial
    first_runs = first_runs_of(lookup, test)
    return first_runs.trial if first_runs else first_trial(lookup, test, application)


def own_tests(state: State) -> dict[str, Test]:
    tests = state.current.inventory.tests
    return {test.record_key: TestEvidence(test, AnswerLookup(state).static(test)).own_test for test in tests}


def recordings(state: State) -> dict[str, Recording]:
    """Returns each test's recording by its record key."""
    found: dict[str, Recording] = {}
    for test in state.current.inventory.tests:
        first_runs = first_runs_of(AnswerLookup(state), test)
        found[test.record_key] = first_runs.trial.recording if first_runs else ()
    return found


def projects(state: State) -> dict[str, ProjectEvidence]:
    """Each plan is cut to the mutants that are run. A job needs the uncut one, which `follow_project` gives."""
    project_ids = dict.fromkeys(test.project_id for test in state.current.inventory.tests)
    found = {}
    for project_id in project_ids:
        lookup = AnswerLookup(state)
        found[project_id] = project = follow_project(lookup, project_id)
        if project.plan:
            project.plan = plan_to_report(lookup, project_id, project.plan)
    return found


def score(state: State, budgets_spent: Sequence[str] = (), *, project_id: str | None = None) -> Evaluation:
    """Scores every project, or only the one with `project_id`."""
    started = state.current
    tests = [test for test in started.inventory.tests if project_id in (None, test.project_id)]
    suites = [suite for suite in started.inventory.suites if project_id in (None, suite.tests[0].project_id)]
    return evaluation_of(
        [_follow_test(AnswerLookup(state), test) for test in tests],
        [_follow_suite(AnswerLookup(state), suite) for suite in suites],
        projects(state),
        started.inventory,
        started.scope,
        accounts=_accounts(state),
        budgets_spent=budgets_spent,
        run_id=started.run_id,
        config=started.config,
    )


def score_retrials(state: State) -> Evaluation:
    """Scores the patched tests that the start has retrials of, beside the other tests as they are."""
    started = state.current
    retrials = [work for work in started.extra_work if isinstance(work, Retrial)]
    evidence = {test.record_key: _follow_test(AnswerLookup(state), test) for test in started.inventory.tests}
    evidence |= {retrial.record_key: follow_retrial(AnswerLookup(state), retrial) for retrial in retrials}
    return evaluation_of(
        list(evidence.values()),
        [],
        projects(state),
        state.derived.keys_of_the_patched.started.inventory,
        started.scope.changed(stability_runs=1 + PLAIN_PASSES),
        accounts=_accounts(state),
        budgets_spent=state.budgets_spent,
        run_id=started.run_id,
        config=started.config,
    )


def _accounts(state: State) -> Accounts:
    calls = [ended.call for _, ended in sorted(state.calls_ended.items()) if ended.call]
    never_ended = [sent.worst for key, sent in sorted(state.calls_sent.items()) if key not in state.calls_ended]
    return accounts_of(calls, never_ended)


def _follow_test(lookup: AnswerLookup, test: Test) -> TestEvidence:
    known = TestEvidence(test)
    try:
        if not test.has_no_rows:
            known.static = lookup.static(test)
            known.opinions = follow_reviews(lookup, test, known.static)
        BrowserRuns(lookup, known).follow()
    except Exception as error:  # noqa: BLE001 - one test must not end the run
        known = TestEvidence(test)
        lookup.outages.append(crash_reason("planning the test's jobs", error))
    known.pending = lookup.pending
    known.outages = lookup.outages
    return known


def _follow_suite(lookup: AnswerLookup, suite: Suite) -> SuiteEvidence:
    try:
        return follow_suite(lookup, suite)
    except Exception as error:  # noqa: BLE001 - one requirement must not end the run
        lookup.outages.append(crash_reason("planning the requirement's review", error))
        return SuiteEvidence(suite, (), [], lookup.pending, lookup.outages)
