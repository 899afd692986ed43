"""What a run evaluates: tests, and the applications that they drive."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from scoring.values import Value, digest


class BehaveProject(Value):
    """The text of a Behave project's files, by relative path."""

    files: dict[str, str]

    @cached_property
    def digest(self) -> str:
        return digest(sorted(self.files.items()))


class Test(Value):
    """A scenario's place in a Behave project, and the requirement that it is meant to check."""

    project_id: str
    requirement_id: str
    test_id: str
    requirement: str
    requirement_summary: str = ""
    behave_project: BehaveProject
    feature_file: str
    line: int | None = None
    """Where the scenario starts. None stands for everything in the feature file."""

    @property
    def suite_key(self) -> str:
        return f"{self.project_id}::{self.requirement_id}"

    @property
    def record_key(self) -> str:
        return f"{self.suite_key}::{self.test_id}"

    @property
    def location(self) -> str:
        """The scenario as Behave's command line names it."""
        return self.feature_file if self.line is None else f"{self.feature_file}:{self.line}"


class Suite(NamedTuple):
    """The selected tests of one requirement."""

    key: str
    tests: tuple[Test, ...]


class Application(Value):
    """A folder of static files that a browser opens."""

    folder: str
    entry_page: str
    digest: str
    """Of every file's relative path and content, so it survives moving the folder."""


class Inventory(Value):
    """The selected tests, in input order."""

    tests: tuple[Test, ...]
    applications: dict[str, Application] = {}
    """By project id. A project without one is not run."""
    partial_suites: tuple[str, ...] = ()
    """Keys of the suites that the selection cut short."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def suites(self) -> list[Suite]:
        members = defaultdict(list)
        for test in self.tests:
            members[test.suite_key].append(test)
        return [Suite(key, tuple(tests)) for key, tests in members.items()]

    @cached_property
    def applications_digest(self) -> str:
        return digest(sorted((project, application.digest) for project, application in self.applications.items()))
