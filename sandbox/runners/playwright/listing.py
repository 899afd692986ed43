"""Holds what Playwright says of a project: its configuration, and the tests that it would run."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypedDict

from ...protocol import ScenarioPlaceData, StepData

SEPARATOR = " \u203a "


class Place(TypedDict):
    file: str
    line: int


class ErrorData(TypedDict, total=False):
    name: str
    message: str
    places: list[Place]
    """These are the frames of its stack that are not in an installed package. The innermost comes first."""
    is_a_check: bool


class ServerData(TypedDict):
    command: str
    folder: str
    variables: dict[str, object]
    url: str | None
    port: int | None
    output: str | None
    milliseconds: float | None


class ProjectData(TypedDict):
    name: str
    browser: str
    base_url: str | None
    dependencies: list[str]


class Description(TypedDict):
    servers: list[ServerData]
    projects: list[ProjectData]
    has_global_setup: bool
    variables: dict[str, str]
    """This is the environment once the configuration has loaded."""


class Scenario(Place):
    """playwright-bdd has written the test for the scenario at this place."""

    steps: list[StepData]
    spans: list[tuple[int, int]]
    """Each step is called on these lines of the test's own file."""


class ListedTest(TypedDict):
    id: str
    project: str
    project_id: str
    file: str
    line: int
    """Playwright selects it by this line. In old versions, that is one of the compiled file."""
    written_line: int
    titles: list[str]
    retries: int
    skip_reason: str | None
    """It is None unless the test is declared as skipped. No worker of Playwright's then hears of it."""
    serial_group: str | None
    scenario: Scenario | None
    fits_grep: bool


class Listing(TypedDict):
    tests: list[ListedTest]
    errors: list[ErrorData]


def place_of(test: ListedTest, project: Path) -> ScenarioPlaceData:
    """Returns the place by which e2eval knows the test. That of a scenario is in its Gherkin, and has no name."""
    written = test["scenario"] or Place(file=test["file"], line=test["written_line"])
    file = Path(os.path.relpath(written["file"], project)).as_posix()
    node = None if test["scenario"] else SEPARATOR.join([file, *test["titles"]])
    return ScenarioPlaceData(file=file, line=written["line"], row=None, node=node)


def once_each(tests: Iterable[ListedTest], projects: list[str]) -> list[ListedTest]:
    """Of a test that several of those projects have, it keeps that of the first."""
    first: dict[tuple[str, ...], ListedTest] = {}
    wanted = [test for test in tests if test["project"] in projects and test["fits_grep"]]
    for test in sorted(wanted, key=lambda test: projects.index(test["project"])):
        first.setdefault((test["file"], *test["titles"]), test)
    return list(first.values())


def at_place(tests: Iterable[ListedTest], place: ScenarioPlaceData, project: Path) -> list[ListedTest]:
    """A name that no test has, as when its title is computed, stands for all the tests of its line."""
    placed = [(place_of(test, project), test) for test in tests]
    named = [test for its, test in placed if its["node"] and its["node"] == place["node"]]
    return named or [test for its, test in placed if (its["file"], its["line"]) == (place["file"], place["line"])]


def with_its_group(test: ListedTest, tests: Iterable[ListedTest]) -> Iterator[ListedTest]:
    """Yields the tests that come before it in its serial group, and then the test."""
    for other in tests:
        if other is test:
            break
        if test["serial_group"] and other["serial_group"] == test["serial_group"]:
            yield other
    yield test
