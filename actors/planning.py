"""The two pure views of a state: what to do next, and what it all comes to.

Both follow the same trails. Planning takes the jobs at their ends, and scoring the evidence along them, so
the two cannot disagree.
"""

from actors.asking import Asker
from actors.browser_trail import BrowserTrail
from actors.jobs import Job
from actors.project_trail import follow_project
from actors.review_trail import follow_reviews, follow_suite
from actors.state import State
from scoring.evidence import ProjectEvidence, TestEvidence
from scoring.inventory import Suite, Test
from scoring.report.evaluation import Evaluation, evaluation_of

Subject = Test | Suite


def subjects(state: State) -> list[Subject]:
    return [*state.current.inventory.tests, *state.current.inventory.suites]


def plan(state: State, subject: Subject) -> list[Job]:
    """The jobs that are ready and unanswered. It takes one subject, so that an answer costs one test's planning."""
    asker = Asker(state)
    if isinstance(subject, Suite):
        follow_suite(asker, subject)
    else:
        _follow_test(asker, subject)
    return asker.jobs


def plan_ahead(state: State) -> list[Job]:
    """Jobs that need no test's results, and that tests will wait for later."""
    asker = Asker(state)
    for project_id in state.current.inventory.applications:
        follow_project(asker, project_id)
    return asker.jobs


def projects(state: State) -> dict[str, ProjectEvidence]:
    project_ids = dict.fromkeys(test.project_id for test in state.current.inventory.tests)
    return {project_id: follow_project(Asker(state), project_id) for project_id in project_ids}


def score(state: State) -> Evaluation:
    started = state.current
    return evaluation_of(
        [_follow_test(Asker(state), test) for test in started.inventory.tests],
        [follow_suite(Asker(state), suite) for suite in started.inventory.suites],
        projects(state),
        started.inventory,
        started.scope,
        calls=[call for _, calls in sorted(state.calls.items()) for call in calls],
        run_id=started.run_id,
        config=started.config,
    )


def _follow_test(asker: Asker, test: Test) -> TestEvidence:
    evidence = TestEvidence(test, asker.static(test))
    evidence.opinions = follow_reviews(asker, test, evidence.static.facts if evidence.static else None)
    BrowserTrail(asker, evidence).follow()
    evidence.pending, evidence.outages = asker.pending, asker.outages
    return evidence
