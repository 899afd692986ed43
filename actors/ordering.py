"""The order of work. A run that is cut short has whole tests finished, and a fair sample of every project."""

from actors.events import RunStarted
from actors.planning import Subject
from scoring.inventory import Suite, Test
from scoring.mutation.mutants import spread
from scoring.values import digest


def fair_order(started: RunStarted) -> list[Subject]:
    """Projects take turns. Within one, requirements come in a seeded order, each with its tests and then its review."""
    suites = sorted(started.inventory.suites, key=lambda suite: digest(started.scope.seed, suite.key))
    places = {suite.key: place for place, suite in enumerate(suites)}
    last_tests = {suite.tests[-1].record_key: suite for suite in suites}
    order: list[Subject] = []
    for test in spread(started.inventory.tests, group=lambda t: t.project_id, rank=lambda t: places[t.suite_key]):
        order += [test, last_tests[test.record_key]] if test.record_key in last_tests else [test]
    return [*order, *started.inventory.errands]


def settled_key(started: RunStarted, subject: Subject) -> str:
    """A subject that was once settled is planned last. That is only a hint, so the key need not hash everything."""
    if not isinstance(subject, Test | Suite):
        return digest("settled", subject)
    tests = subject.tests if isinstance(subject, Suite) else (subject,)
    application = started.inventory.applications.get(tests[0].project_id)
    contents = [(test.record_key, test.behave_project.digest) for test in tests]
    return digest("settled", type(subject).__name__, contents, application and application.digest)
