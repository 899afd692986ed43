"""Defines what static analysis and planning need from a runner."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from scoring.analysis.analysis import Analysis
from scoring.model.inventory import Inventory, ScenarioPlace, Test
from scoring.model.runs import Failure
from scoring.model.static_facts import StaticResult
from scoring.model.suite_run import SuiteRun


class SuiteOrder:
    """Says where the selected tests stand in their suite. In this base class they have no order, and run only alone."""

    @property
    def needs_a_run(self) -> bool:
        """Says whether the suite's own run could show anything that the tests' runs alone cannot."""
        return False

    @property
    def chosen(self) -> tuple[ScenarioPlace, ...]:
        """Returns the scenarios that the suite's own run takes."""
        return ()

    @property
    def record_keys(self) -> Mapping[ScenarioPlace | None, str]:
        """Returns the keys of the selected tests, by their places."""
        return {}

    def place_of(self, test: Test) -> ScenarioPlace | None:
        """Returns None for a test that is everything in its file."""
        return None

    def earlier_in_its_file(self, test: Test) -> tuple[ScenarioPlace, ...]:
        return ()

    def may_pass_despite(self, failure: Failure) -> bool:
        """Says whether the suite's own run may hold that failure against no test."""
        return False

    def awaits_its_rows(self, test: Test, suite: SuiteRun | None) -> bool:
        """Says whether the test may yet be replaced by rows that only the suite's own run shows."""
        return False

    def with_real_rows(self, inventory: Inventory, suite: SuiteRun) -> Inventory | None:
        """Returns the inventory with the tests that the suite's own run had, or None if those are the same."""
        return None


class Analyser(ABC):
    @abstractmethod
    def verify(self, test: Test) -> StaticResult:
        """Returns the test's static facts and findings. It runs and imports none of the test's code."""

    @abstractmethod
    def code_files(self, test: Test) -> list[str]:
        """Names the files that the reviewers of the test's code are shown."""

    def analysis(self, test: Test) -> Analysis | None:
        """Returns the syntax trees behind the facts, which a patch builds on. It raises as a `StepReader` does."""
        return None

    def details_for_a_run(self, test: Test) -> dict[str, Any]:
        """Returns what the runner's executor gets as the job's `details`."""
        return test.details

    def order(self, tests: Sequence[Test]) -> SuiteOrder:
        return SuiteOrder()

    def is_meant_for(self, test: Test, fault_file: str) -> bool:
        """Says whether the test is to be run under the seeded fault in that file."""
        return True
