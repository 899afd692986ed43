"""Defines what a runner is inside a worker."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..browser.watcher import Watcher
from ..protocol import Chrome, Hosting, JobOrder, Report, ScenarioRunData, StepData


class Listener(NamedTuple):
    """A runner calls these as the test goes on. The page is observed when a step ends."""

    before_step: Callable[[StepData], None]
    after_step: Callable[[StepData], None]
    failed: Callable[[], None]
    """A runner calls this at the first failure, before any teardown changes the page."""
    after_earlier_scenario: Callable[[list[ScenarioRunData]], None]
    passed: Callable[[], None]
    """A runner calls this when the last step has passed, just before its `after_step`. The page may then settle."""
    watcher: Watcher | None = None
    """Only a runner whose tests run in another process needs it, as no driver can hand their browsers over."""


class SessionError(Exception):
    """The message has the cause and the cure."""


class ConfiguredServer(NamedTuple):
    command: str
    folder: Path
    variables: dict[str, str]
    url: str | None
    """It is ready once this answers."""
    port: int | None
    """With no URL, it is ready once it listens here."""
    output: str | None
    """With neither, it is ready once its output matches this regular expression."""
    seconds: float
    """It may take so long to be ready."""
    serves_pages: bool


class Session(ABC):
    """Holds what a runner keeps in a worker between jobs, where its own configuration names servers and set-ups.

    A set-up is work that comes once before the tests, such as a login. Its methods may raise SessionError.
    """

    @abstractmethod
    def open(self, project: Path) -> list[ConfiguredServer]:
        """Reads the configuration in the worker's copy of the project. It comes first, and only once."""

    @abstractmethod
    def build(self) -> None:
        """Writes what the tests need into the copy that is in use. It comes once for each copy."""

    @abstractmethod
    def warm_up(self) -> str | None:
        """Starts the process that stays for many jobs. If there can be none, it returns a sentence on why."""

    @abstractmethod
    def next_set_up(self, job: JobOrder, done: Collection[str]) -> str | None:
        """Names a set-up that the job needs, and that needs only those which are done."""

    @abstractmethod
    def details_for(self, job: JobOrder, set_up: str | None, *, may_be_warm: bool) -> dict[str, Any]:
        """Returns the details with which the executor runs that set-up, or else the job's own tests."""

    @abstractmethod
    def hear(self, report: Report) -> None:
        """Takes what is meant for it out of the report of a job or a set-up."""

    @property
    @abstractmethod
    def secrets(self) -> Collection[str]:
        """Returns the texts that no report may hold."""

    @abstractmethod
    def stop(self) -> None:
        """Ends its processes."""


class Executor(ABC):
    may_use_selenium = True
    """Only Selenium borrows the warm browser, so a worker starts that only for such a runner."""
    has_mixed_steps = False
    """One step often opens a page and then acts on it. The set-up then ends within that step, at its first input."""

    def prepare(self) -> None:  # noqa: B027 - a runner need not prepare anything
        """Does once, in the worker, what every forked job would otherwise repeat. It runs none of the user's code."""

    def session(self, hosting: Hosting, chrome: Chrome, folder: Path) -> Session:
        """A worker asks for it if the hosting names this runner's session. The folder is the session's own."""
        raise NotImplementedError

    @abstractmethod
    def run(self, job: JobOrder, project: Path, listener: Listener) -> Report:
        """Runs the test in this process, and returns its outcome and its failure. No error of the test's gets out."""


def steps_by_line(steps: Sequence[StepData], spans: Sequence[tuple[int, int]]) -> dict[int, StepData]:
    """Each span has the first and the last line of a step."""
    return {line: step for step, (first, last) in zip(steps, spans, strict=True) for line in range(first, last + 1)}
