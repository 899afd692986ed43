"""A worker gives each job the application with its first data."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from ..protocol import Hosting, Report, env_error
from ..system.copies import Copy

# Several tests are under way at once, so a worker goes back and forth among a few projects.
MOST_COPIES = 4


class ApplicationError(Exception):
    """The message has the cause and the cure."""


def could_not_copy(error: OSError) -> Report:
    return env_error("runner", f"The application could not be copied: {error}")


class Renewal(Enum):
    """Says how a server gets its first data back."""

    COLD = auto()
    """A shell starts every server anew, on the first files."""
    WARM = auto()
    """The server that holds the data starts anew, forked from the worker if it can be."""
    FILES = auto()
    """The server stays up, and only its files are put back. Whatever it holds in memory stays."""


class WorkerApplication(ABC):
    forwarded: list[tuple[int, int]]
    """Each pair has the port that tests ask for, and the port at which this worker's own server listens."""

    hosting: Hosting | None
    """It is the project's hosting, with this worker's own port and address filled in."""

    is_mutated = False
    """A mutant is on in its server. If that then fails at its first request, the test is to find out."""

    start_seconds = 0.0
    """Starting its server took this long the last time."""

    @abstractmethod
    def copy_of(self, folder: str) -> Path:
        """Returns the copy in which jobs on the application in that folder run. Raises OSError."""

    @abstractmethod
    def renew(self, folder: str, renewal: Renewal) -> bool:
        """Gives that copy its first data. Returns whether a server was kept that may hold other data in memory.

        Raises ApplicationError, or OSError if the application cannot be copied.
        """

    @property
    def lacks_first_data(self) -> bool:
        """Says whether `make_first_data` has to come before anything else runs."""
        return False

    def make_first_data(self, folder: str) -> None:  # noqa: B027 - most have theirs in their files
        """Fills its database, by the project in that folder. Raises as `renew` does."""

    def renew_database(self) -> None:  # noqa: B027
        """Starts its database anew on the first data. Raises ApplicationError."""

    def try_session(self) -> Report:
        """Starts what its runner keeps between jobs, and returns any notice for the user."""
        return {}

    def without_secrets(self, report: Report) -> Report:
        return report

    def close(self) -> None:
        """Ends all that it has started, and its database too."""
        self.stop()

    def stop_for_a_new_order(self, readers: Callable[[], list[int]]) -> None:
        """Ends at least the processes that have read the probes' last order. `readers` gives those that are left."""
        self.stop()

    @property
    @abstractmethod
    def is_lost(self) -> bool:
        """Says whether the application has stopped answering."""

    @property
    @abstractmethod
    def log(self) -> str:
        """Returns what its commands have written since they started."""

    @abstractmethod
    def stop(self) -> None:
        """Ends all that its commands have started."""


class StaticFiles(WorkerApplication):
    """The browser opens these files itself."""

    def __init__(self, folder: Path) -> None:
        self.forwarded = []
        self.hosting = None
        self._folder = folder
        self._copies: dict[str, Copy] = {}

    def copy_of(self, folder: str) -> Path:
        copy = self._copies.pop(folder, None) or Copy(folder, self._folder)
        self._copies[folder] = copy  # it is now the last in line to be discarded
        if len(self._copies) > MOST_COPIES:
            self._copies.pop(next(iter(self._copies))).discard()
        return copy.path

    def renew(self, folder: str, renewal: Renewal) -> bool:
        self.copy_of(folder)
        self._copies[folder].restore(self._copies[folder].original)
        return False

    @property
    def is_lost(self) -> bool:
        return False

    @property
    def log(self) -> str:
        return ""

    def stop(self) -> None:
        pass
