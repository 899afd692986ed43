"""Asks Playwright which tests a project has, and finds those that a job names."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from ...protocol import Chrome, JobOrder, ScenarioPlaceData
from ..base import SessionError
from .command_line import CommandLine, Launcher, error_in
from .listing import ListedTest, Listing, at_place, once_each, place_of, with_its_group


class Catalogue:
    def __init__(self, project: Path, chrome: Chrome, command_line: Callable[[], CommandLine]) -> None:
        """Raises SessionError if the configuration does not load."""
        self._project = project
        self._chrome = chrome
        self._command_line = command_line
        self.projects: list[str] = []
        """A test runs in the first of these that has it."""
        self._listed_apart: dict[str, Listing] = {}
        """If one file does not load, Playwright lists no test. The others are then listed one by one."""
        self.list_anew()

    def list_anew(self) -> None:
        self._whole = self._list([])
        self._by_file = self._in_files(self._whole)

    def tests_of(self, job: JobOrder) -> tuple[list[ListedTest], list[ListedTest]]:
        """Returns the earlier tests, and the job's own one with its group."""
        own: list[ListedTest] = []
        if job["scenario"] and not job["is_suite_run"]:
            own = self._with_groups(self._at(job["scenario"])[:1])
        earlier = self._with_groups([test for place in job["earlier"] for test in self._at(place)])
        return [test for test in earlier if test not in own], own

    def tests_of_project(self, name: str) -> list[ListedTest]:
        listing = self._apart(f"--project={name}") if self._whole["errors"] else self._whole
        if listing["errors"]:
            reason = listing["errors"][0]["message"].partition("\n")[0]
            raise SessionError(f"The project `{name}` does not load: {reason}")
        return [test for test in listing["tests"] if test["project"] == name]

    def listing_of(self, file: str) -> Listing:
        if not self._whole["errors"]:
            return Listing(tests=self._by_file[file], errors=[])
        listing = self._apart(re.escape(f"/{Path(file).name}" if file.endswith(".feature") else file))
        return Listing(tests=self._in_files(listing)[file], errors=listing["errors"])

    def _at(self, place: ScenarioPlaceData) -> list[ListedTest]:
        return at_place(once_each(self.listing_of(place["file"])["tests"], self.projects), place, self._project)

    def _with_groups(self, tests: Sequence[ListedTest]) -> list[ListedTest]:
        found: dict[str, ListedTest] = {}
        for test in tests:
            of_its_file = self.listing_of(place_of(test, self._project)["file"])["tests"]
            found |= {member["id"]: member for member in with_its_group(test, of_its_file)}
        return list(found.values())

    def _in_files(self, listing: Listing) -> defaultdict[str, list[ListedTest]]:
        files = defaultdict(list)
        for test in listing["tests"]:
            files[place_of(test, self._project)["file"]].append(test)
        return files

    def _apart(self, argument: str) -> Listing:
        if argument not in self._listed_apart:
            self._listed_apart[argument] = self._list([argument])
        return self._listed_apart[argument]

    def _list(self, arguments: list[str]) -> Listing:
        command_line = self._command_line()
        file = Path(command_line.folder, "listing.json")
        file.unlink(missing_ok=True)
        command_line.run("list", ["--list", "--pass-with-no-tests", *arguments], self._chrome)
        if not file.exists():
            name = Launcher.read(command_line.launcher).configuration
            cure = "Mend it, or give it the variable that it lacks with --env NAME"
            raise SessionError(f"{name} does not load: {error_in(command_line.log_of('list'))}. {cure}.")
        listing: Listing = json.loads(file.read_bytes())
        return listing
