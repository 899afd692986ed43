"""Works out which tests Playwright really has for those that are written: one for each turn of a loop, or none."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from scoring.model.inventory import Inventory, ScenarioPlace, Test, with_distinct_ids
from scoring.model.naming import name_some
from scoring.model.runs import Failure
from scoring.model.suite_run import SuiteRun
from scoring.runners.base import SuiteOrder
from scoring.runners.playwright.titles import id_of, in_words, titles_in

WRITTEN_AS = "written_as"
"""Under this name, the details of a test whose title is computed have the name that it has in the code."""


class PlaywrightOrder(SuiteOrder):
    def __init__(self, tests: Sequence[Test]) -> None:
        self._tests = tests
        self._by_line: tuple[SuiteRun, dict[tuple[str, int], list[ScenarioPlace]]] | None = None

    @property
    def needs_a_run(self) -> bool:
        return True

    def place_of(self, test: Test) -> ScenarioPlace:
        return ScenarioPlace(file=test.file, line=test.line or 0, node=test.node)

    @cached_property
    def record_keys(self) -> dict[ScenarioPlace | None, str]:
        return {self.place_of(test): test.record_key for test in self._tests}

    @cached_property
    def chosen(self) -> tuple[ScenarioPlace, ...]:
        """The turns of a loop go in as the one test that is written."""
        written = (test.changed(node=test.details.get(WRITTEN_AS, test.node)) for test in self._tests)
        return tuple(dict.fromkeys(map(self.place_of, written)))

    def may_pass_despite(self, failure: Failure) -> bool:
        """An `afterAll` hook fails only the last test of its group."""
        return failure.hook == "cleanup"

    def awaits_its_rows(self, test: Test, suite: SuiteRun | None) -> bool:
        return suite is not None and self._real_tests(test, suite) != [test]

    def with_real_rows(self, inventory: Inventory, suite: SuiteRun) -> Inventory | None:
        real = [(test, self._real_tests(test, suite)) for test in self._tests]
        if all(found == [test] for test, found in real):
            return None
        warnings = inventory.warnings
        left_out = [test.location for test, found in real if not found]
        if left_out:
            warnings += (f"{name_some(left_out)}: left out by --grep or --project, or as it is not for Chromium.",)
        return inventory.changed(tests=with_distinct_ids(one for _, found in real for one in found), warnings=warnings)

    def _real_tests(self, test: Test, suite: SuiteRun) -> list[Test]:
        """A run that has listed nothing, as when a set-up has failed, leaves the tests as they are written."""
        if not suite.scenarios or self.place_of(test) in suite.by_place or test.line is None:
            return [test]
        places = self._listed_by_line(suite).get((test.file, test.line), ())
        return [_named(test, place) for place in places if place not in self.record_keys]

    def _listed_by_line(self, suite: SuiteRun) -> dict[tuple[str, int], list[ScenarioPlace]]:
        if self._by_line is None or self._by_line[0] is not suite:
            places = defaultdict(list)
            for place in suite.by_place:
                places[place.file, place.line].append(place)
            self._by_line = suite, dict(places)
        return self._by_line[1]


def _named(written: Test, place: ScenarioPlace) -> Test:
    titles = titles_in(place.node)
    changes = {"node": place.node, "test_id": id_of(titles), "details": written.details | {WRITTEN_AS: written.node}}
    if written.requirement == in_words(titles_in(written.node)):
        changes["requirement"] = in_words(titles)
    return written.model_copy(update=changes)
