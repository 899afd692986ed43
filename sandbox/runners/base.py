"""Defines what a runner is inside a worker."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..protocol import JobOrder, Report, ScenarioRunData, StepData


class Listener(NamedTuple):
    """A runner calls these as the test goes on. The page is observed when a step ends."""

    before_step: Callable[[StepData], None]
    after_step: Callable[[StepData], None]
    failed: Callable[[], None]
    """A runner calls this at the first failure, before any teardown changes the page."""
    after_earlier_scenario: Callable[[list[ScenarioRunData]], None]
    passed: Callable[[], None]
    """A runner calls this when the last step has passed, just before its `after_step`. The page may then settle."""


class Executor(ABC):
    may_use_selenium = True
    """Only Selenium borrows the warm browser, so a worker starts that only for such a runner."""
    has_mixed_steps = False
    """One step often opens a page and then acts on it. The set-up then ends within that step, at its first input."""

    def prepare(self) -> None:  # noqa: B027 - a runner need not prepare anything
        """Does once, in the worker, what every forked job would otherwise repeat. It runs none of the user's code."""

    @abstractmethod
    def run(self, job: JobOrder, project: Path, listener: Listener) -> Report:
        """Runs the test in this process, and returns its outcome and its failure. No error of the test's gets out."""
