"""A worker gives each job the application with its first data."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from ..protocol import FileReplacement, Hosting
from ..system.copies import Copies


class ApplicationError(Exception):
    """The message has the cause and the cure."""


class WorkerApplication(ABC):
    forwarded: list[tuple[int, int]]
    """Each pair has the port that tests ask for, and the port at which this worker's own server listens."""

    hosting: Hosting | None
    """It is the project's hosting, with this worker's own port and address filled in."""

    @abstractmethod
    def fresh_copy(self, folder: str, replacements: Iterable[FileReplacement] = ()) -> Path:
        """Resets the application in that folder, and returns the copy that a job is to run in.

        Raises ApplicationError, or OSError if the application cannot be copied.
        """

    @property
    @abstractmethod
    def is_lost(self) -> bool:
        """Says whether the application has stopped answering."""

    @abstractmethod
    def stop(self) -> None:
        """Ends all that it has started."""


class StaticFiles(WorkerApplication):
    """The browser opens these files itself. A copy serves job after job, until a test changes it."""

    def __init__(self, folder: Path) -> None:
        self.forwarded = []
        self.hosting = None
        self._copies = Copies(folder, None)

    def fresh_copy(self, folder: str, replacements: Iterable[FileReplacement] = ()) -> Path:
        return self._copies.pristine(folder, replacements)

    @property
    def is_lost(self) -> bool:
        return False

    def stop(self) -> None:
        pass
