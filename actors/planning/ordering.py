"""Orders the work. A run that is cut short has whole tests finished, and a fair sample of every project."""

from actors.log.events import RunStarted
from actors.planning.plan import Subject
from actors.planning.shards import other_shards_tests
from scoring.model.mutants import spread
from scoring.model.values import digest


def fair_order(started: RunStarted) -> list[Subject]:
    """Projects take turns. Within one, requirements come in a seeded order, each with its tests and then its review."""
    suites = sorted(started.inventory.suites, key=lambda suite: digest(started.scope.seed, suite.key))
    places = {suite.key: place for place, suite in enumerate(suites)}
    last_tests = {suite.tests[-1].record_key: suite for suite in suites}
    order: list[Subject] = [*other_shards_tests(started.inventory)]  # all mutants wait for their first runs
    for test in spread(started.inventory.tests, group=lambda t: t.project_id, rank=lambda t: places[t.suite_key]):
        order.append(test)
        if test.record_key in last_tests:
            order.append(last_tests[test.record_key])
    return [*order, *started.extra_work]
