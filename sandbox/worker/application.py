"""A worker gives each job the application with its first data."""

from abc import ABC, abstractmethod
from pathlib import Path

from ..protocol import JobOrder
from ..system.copies import Copies


class ApplicationError(Exception):
    """The message has the cause and the cure."""


class WorkerApplication(ABC):
    forwarded: list[tuple[int, int]]
    """Each pair has the port that tests ask for, and the port at which this worker's own server listens."""

    @abstractmethod
    def prepare(self, job: JobOrder) -> JobOrder:
        """Resets the application, and returns the job with this worker's own folder and addresses in it.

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
        self._copies = Copies(folder, None)

    def prepare(self, job: JobOrder) -> JobOrder:
        copy = self._copies.pristine(job["application"], job["watch"].get("replacements", ()))
        return {**job, "application": str(copy)}

    @property
    def is_lost(self) -> bool:
        return False

    def stop(self) -> None:
        pass
