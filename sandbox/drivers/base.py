"""Defines what a driver is."""

from abc import ABC, abstractmethod


class Driver(ABC):
    """Makes one browser library hand its browsers to the job's `Watcher`. It lives as long as the job's process."""

    @abstractmethod
    def install(self) -> None:
        """Changes the library in place, so that the test's code needs no edit."""

    @abstractmethod
    def quit_all(self) -> None:
        """Releases the browsers that the test has left open."""
