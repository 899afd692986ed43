"""Works out which tests the suite's own run takes, and what pytest really collects for them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from scoring.model.inventory import Inventory, ScenarioPlace, Test, with_distinct_ids
from scoring.model.naming import name_some
from scoring.model.runs import Failure
from scoring.model.suite_run import SuiteRun
from scoring.runners.base import SuiteOrder
from scoring.runners.pytest.nodes import Node, test_ids_of

TESTS_OF_ITS_FUNCTION = "tests_of_its_function"
"""Under this name, a test's details say how many tests its function makes."""


class PytestOrder(SuiteOrder):
    def __init__(self, tests: Sequence[Test]) -> None:
        self._tests_of: dict[Node, list[Test]] = defaultdict(list)
        for test in tests:
            self._tests_of[Node.parse(test.node).whole].append(test)
        self._collected: tuple[SuiteRun, dict[Node, list[Node]]] | None = None

    @property
    def needs_a_run(self) -> bool:
        """Only that run shows the parameters which plugins and hooks add."""
        return True

    def place_of(self, test: Test) -> ScenarioPlace:
        return _place(test.node or "")

    @cached_property
    def record_keys(self) -> dict[ScenarioPlace | None, str]:
        return {self.place_of(test): test.record_key for tests in self._tests_of.values() for test in tests}

    @cached_property
    def chosen(self) -> tuple[ScenarioPlace, ...]:
        """A function with all its parameters selected goes in whole."""
        chosen = []
        for function, tests in self._tests_of.items():
            if _are_all(tests):
                chosen.append(_place(str(function)))
            else:
                chosen += map(self.place_of, tests)
        return tuple(chosen)

    def may_pass_despite(self, failure: Failure) -> bool:
        """A fixture of wider scope is torn down after the last test that uses it, and fails only that one."""
        return failure.hook == "cleanup"

    def awaits_its_rows(self, test: Test, suite: SuiteRun | None) -> bool:
        if suite is None:
            return False
        function = Node.parse(test.node).whole
        return self._is_changed(function, suite) and bool(self._collected_in(suite))

    def with_real_rows(self, inventory: Inventory, suite: SuiteRun) -> Inventory | None:
        """Returns the inventory with the tests that pytest has collected, or None if those are the same."""
        changed = {function for function in self._tests_of if self._is_changed(function, suite)}
        if not changed or not self._collected_in(suite):
            return None
        tests = []
        left_out = []
        for function, written in self._tests_of.items():
            real = self._real_tests(function, suite) if function in changed else written
            tests += real
            if not real:
                left_out.append(str(function))
        warnings = inventory.warnings
        if left_out:
            warnings += (f"{name_some(left_out)}: left out, since pytest does not collect or select it.",)
        return inventory.changed(tests=with_distinct_ids(tests), warnings=warnings)

    def _real_tests(self, function: Node, suite: SuiteRun) -> list[Test]:
        """A test that was written as pytest names it stays as it is."""
        nodes = self._collected_in(suite).get(function)
        if not nodes:
            return []
        written = self._tests_of[function]
        by_node = {test.node: test for test in written}
        details = written[0].details
        if _are_all(written):
            details = details | {TESTS_OF_ITS_FUNCTION: len(nodes)}
        tests = []
        for position, (node, test_id) in enumerate(zip(nodes, test_ids_of(nodes), strict=True)):
            # An Outline's rows keep their order, whatever further parameters come before them.
            like = written[position % len(written)]
            test = by_node.get(str(node)) or like.model_copy(update={"node": str(node), "test_id": test_id})
            tests.append(test.model_copy(update={"details": details}))
        return tests

    def _is_changed(self, function: Node, suite: SuiteRun) -> bool:
        """A function whose file was not collected stands for its tests as they are written."""
        nodes = self._collected_in(suite).get(function, [])
        if nodes == [function] and suite.by_place[_place(str(function))].failure:
            return False
        return set(map(str, nodes)) != {test.node for test in self._tests_of[function]}

    def _collected_in(self, suite: SuiteRun) -> dict[Node, list[Node]]:
        if self._collected is None or self._collected[0] is not suite:
            nodes = defaultdict(list)
            for scenario in suite.scenarios:
                node = Node.parse(scenario.place.node)
                nodes[node.whole].append(node)
            self._collected = suite, dict(nodes)
        return self._collected[1]


def _place(node: str) -> ScenarioPlace:
    """The name says it all, since one line may hold the test of many classes."""
    return ScenarioPlace(file=Node.parse(node).file, line=0, node=node)


def _are_all(tests: Sequence[Test]) -> bool:
    return bool(len(tests) >= tests[0].details.get(TESTS_OF_ITS_FUNCTION, 1))
