"""The two pure views of a state: what to do next, and what it all comes to.

Both follow the same trails. Planning takes the jobs at their ends, and scoring the evidence along them, so
the two cannot disagree.
"""

from collections.abc import Sequence

from actors.asking import Asker
from actors.browser_trail import BrowserTrail
from actors.events import RunStarted
from actors.jobs import Job
from actors.project_trail import follow_project
from actors.review_trail import follow_commission, follow_pairing, follow_reviews, follow_suite
from actors.state import State
from actors.survey_trail import follow_survey
from actors.trials import opening_of, revised_inventory
from scoring.crashes import crash_reason
from scoring.evidence import ProjectEvidence, SuiteEvidence, TestEvidence
from scoring.inventory import Suite, Test
from scoring.judging.accounts import Accounts, accounts_of
from scoring.recording import Recording
from scoring.report.evaluation import Evaluation, evaluation_of
from scoring.strengthening.errands import Commission, Survey
from scoring.studies.pairings import Pairing

Subject = Test | Suite | Pairing | Survey | Commission


def subjects(state: State) -> list[Subject]:
    inventory = state.current.inventory
    return [*inventory.tests, *inventory.suites, *inventory.errands]


def plan(state: State, subject: Subject) -> list[Job]:
    """The jobs that are ready and unanswered. It takes one subject, so that an answer costs one test's planning."""
    asker = Asker(state)
    if isinstance(subject, Suite):
        _follow_suite(asker, subject)
    elif isinstance(subject, Pairing):
        follow_pairing(asker, subject)
    elif isinstance(subject, Survey):
        follow_survey(asker, subject)
    elif isinstance(subject, Commission):
        follow_commission(asker, subject)
    else:
        _follow_test(asker, subject)
    return asker.jobs


def revised_start(state: State) -> RunStarted | None:
    """The start as it should be recorded again, if the suite's own run has shown other tests than the files do."""
    inventory = revised_inventory(Asker(state))
    if inventory is None:
        return None
    return state.current.model_copy(update={"inventory": inventory, "revision": state.current.revision + 1})


def evidence_of(state: State, test: Test) -> TestEvidence:
    return _follow_test(Asker(state), test)


def own_tests(state: State) -> dict[str, Test]:
    tests = state.current.inventory.tests
    return {test.record_key: TestEvidence(test, Asker(state).static(test)).own_test for test in tests}


def recordings(state: State) -> dict[str, Recording]:
    """By record key."""
    tests = state.current.inventory.tests
    openings = {test.record_key: opening_of(Asker(state), test) for test in tests}
    return {key: opening.trial.recording if opening else () for key, opening in openings.items()}


def projects(state: State) -> dict[str, ProjectEvidence]:
    project_ids = dict.fromkeys(test.project_id for test in state.current.inventory.tests)
    return {project_id: follow_project(Asker(state), project_id) for project_id in project_ids}


def score(state: State, budgets_spent: Sequence[str] = (), *, project_id: str | None = None) -> Evaluation:
    """Of every project, or of one."""
    started = state.current
    return evaluation_of(
        [_follow_test(Asker(state), test) for test in started.inventory.tests if project_id in (None, test.project_id)],
        [
            _follow_suite(Asker(state), s)
            for s in started.inventory.suites
            if project_id in (None, s.tests[0].project_id)
        ],
        projects(state),
        started.inventory,
        started.scope,
        accounts=_accounts(state),
        budgets_spent=budgets_spent,
        run_id=started.run_id,
        config=started.config,
    )


def _accounts(state: State) -> Accounts:
    calls = [ended.call for _, ended in sorted(state.calls_ended.items()) if ended.call]
    return accounts_of(
        calls, [sent.worst for key, sent in sorted(state.calls_sent.items()) if key not in state.calls_ended]
    )


def _follow_test(asker: Asker, test: Test) -> TestEvidence:
    known = TestEvidence(test)
    try:
        if not test.has_no_rows:
            known.static = asker.static(test)
            known.opinions = follow_reviews(asker, test, known.static)
        BrowserTrail(asker, known).follow()
    except Exception as error:  # noqa: BLE001 - one test must not end the run
        known = TestEvidence(test)
        asker.outages.append(crash_reason("planning the test's jobs", error))
    known.pending, known.outages = asker.pending, asker.outages
    return known


def _follow_suite(asker: Asker, suite: Suite) -> SuiteEvidence:
    try:
        return follow_suite(asker, suite)
    except Exception as error:  # noqa: BLE001 - one requirement must not end the run
        asker.outages.append(crash_reason("planning the requirement's review", error))
        return SuiteEvidence(suite, (), [], asker.pending, asker.outages)
