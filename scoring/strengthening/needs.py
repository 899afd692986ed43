"""Says which tests need a closer look or another run, and why a weak one may have nothing to patch."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from scoring.model.extra_work import Inspection
from scoring.model.inventory import Inventory, Test
from scoring.model.runs import Outcome
from scoring.report.tests import TestReport
from scoring.runners.pytest.order import TESTS_OF_ITS_FUNCTION
from scoring.strengthening.changes import Change, ChangeKind
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.patches import survivors_of
from scoring.strengthening.proof import Outcomes

OTHER_BROWSER = re.compile(r"\b(edge|firefox|safari|webkit)\b", re.IGNORECASE)


def inspections_for(inventory: Inventory, before: Outcomes, chosen: frozenset[str]) -> dict[str, Inspection]:
    """A test that may share changed code is inspected too, but only a chosen one under its survivors."""
    steady = [test for test in inventory.tests if before.tests[test.record_key].mutation]
    changeable = [test for test in steady if _may_be_changed(before.tests[test.record_key])]
    shared = {_home_of(test) for test in changeable if test.record_key in chosen}
    flawed = [test for test in changeable if _has_flawed_code(before.tests[test.record_key])]
    if any(test.record_key in chosen for test in flawed):  # the flaw may be in a helper that the others call too
        shared.update(map(_home_of, flawed))
    inspections = {}
    for test in steady:
        key = test.record_key
        if _home_of(test) in shared and (key in chosen or not test.is_record):
            survivors = survivors_of(before.tests[key]) if key in chosen else ()
            inspections[key] = Inspection(record_key=key, mutant_ids=tuple(sorted(survivors)))
    return inspections


def unproved(tests: Sequence[Test], inspected: Collection[str], before: Outcomes) -> list[Test]:
    """Returns the tests that stand for code which no patch may change: it runs where no inspection has looked.

    Nothing is proved in another browser, so a test's skipped row for one does not count.
    """
    rows = Counter(test.location.partition("[")[0] for test in tests)
    found = []
    for test in tests:
        function, _, row = test.location.partition("[")
        run = before.tests[test.record_key].runtime
        if run and run.status is Outcome.SKIPPED and OTHER_BROWSER.search(row):
            continue
        has_other_rows = rows[function] < test.details.get(TESTS_OF_ITS_FUNCTION, 1)
        if has_other_rows or test.record_key not in inspected:
            found.append(test)
    return found


def mutants_to_run_again(test: InspectedTest, changes: Iterable[Change], before: Outcomes) -> tuple[str, ...]:
    """Returns those whose pairs with the test the changes can affect."""
    record_key = test.test.record_key
    survivors = survivors_of(before.tests[record_key])
    found = survivors - test.mutated_pages.keys()
    for change in (change for change in changes if record_key in change.record_keys):
        if change.may_lose_kills:
            found |= before.kills[record_key].keys()
        if change.aim and change.aim.record_key == record_key:
            found |= change.aim.kills
        elif change.pins or change.kind is not ChangeKind.SLEEP:
            found |= survivors
    return tuple(sorted(found))


def why_weak_without_survivors(report: TestReport) -> str | None:
    """Returns None for a test that is not weak."""
    if not (report.hard_gates or _has_a_flawed_check(report)):
        return None
    if report.mutation is None:
        return "It met no mutants, as it does not pass steadily or reaches none. So no patch could be proved."
    return "It has no survivor of its own, so no patch could be shown to catch more. More mutants may give it one."


def _home_of(test: Test) -> object:
    """Scenarios share their project's steps, and other tests only the function that makes them."""
    if test.is_record:
        return test.record_key
    return test.project_id if test.has_gherkin else (test.file, test.line)


def _may_be_changed(report: TestReport) -> bool:
    return bool(survivors_of(report)) or _has_flawed_code(report)


def _has_flawed_code(report: TestReport) -> bool:
    return _has_a_flawed_check(report) or bool(report.static_facts and report.static_facts.sleep_count)


def _has_a_flawed_check(report: TestReport) -> bool:
    checks = report.static_facts.data_flow.checks if report.static_facts else []
    return any(check.flaw for check in checks)
