"""A runner's reader finds its tests, and says what running them takes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from e2eval.errors import InputError
from e2eval.inputs.faults import read_faults
from e2eval.settings import Settings
from e2eval.settings.suggestions import SuggestedSetting
from scoring.model.inventory import Test
from scoring.model.naming import slug


class NotItsTestsError(InputError):
    """The files look like a runner's, but are no suite of its own. This is said only if no other runner has tests."""


class FoundTests(NamedTuple):
    tests: list[Test]
    warnings: list[str]
    is_a_selection: bool = False
    """The path or the tags that the user gave leave some of the project's tests out."""
    starts_its_server: bool = False
    """The tests need no word on their application, so they are run unless the user asks for Basic Mode."""


def project_id_of(root: Path, settings: Settings) -> str:
    return settings.project_name or slug(root.name) or "project"


class Reader(ABC):
    noun: str
    """This is what messages call its tests, such as `WebTestPilot tasks`."""
    precedence = 0
    """Readers are asked from the lowest on, and the first to find tests has the run unless the user names another."""
    packages: tuple[str, ...] = ()
    """Its tests cannot run without these Python packages."""
    settings_files: tuple[str, ...] = ()
    """These files of the project may name the application's address."""
    variables: tuple[str, ...] = ()
    """These environment variables decide which tests are read, and so must reach them too."""
    about_no_requirement: str | None = None
    """This is the warning for a test without a requirement."""
    about_own_server = ""
    """This is added to the advice to name an application, if its tests can start their own."""
    keeps_a_session = False
    """Its tests run in a program of its own, which each worker keeps. They need no interpreter and no driver."""
    can_be_strengthened = False

    @abstractmethod
    def find(self, path: Path, settings: Settings) -> FoundTests | None:
        """Returns None if the path holds nothing of this runner's. It runs none of the user's code."""

    def check_runnable(self, tests: Sequence[Test], settings: Settings) -> None:  # noqa: B027 - most have no check
        """Raises InputError if the tests can be read, but not run."""

    def launcher(self, tests: Sequence[Test], settings: Settings) -> list[str]:
        """Returns the words that start the runner, which reach its executor in the job's hosting."""
        return []

    def commands(self, tests: Sequence[Test], settings: Settings) -> list[str]:
        """Returns the shell commands that a run starts, as far as they are known beforehand."""
        return settings.commands

    def suggested_settings(self, found: FoundTests) -> list[SuggestedSetting]:
        """Returns the entries of its own that `e2eval init` writes for these tests."""
        return []

    def code_that_loads(self, test: Test, settings: Settings) -> list[str]:
        """Returns the Python that every run of the test loads, whose imports `e2eval doctor` checks."""
        return []

    def faults(self, tests: Sequence[Test], settings: Settings) -> dict[str, str]:
        """Returns the bug scripts to seed, by file."""
        return read_faults(settings.faults, None) if settings.faults else {}
