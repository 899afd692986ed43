"""The inventory is what a run evaluates: tests, and the applications that they drive."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import model_serializer, model_validator

from scoring.model.applications import Application
from scoring.model.packing import packed, unpacked
from scoring.model.values import Value, digest


class ProjectText(Value):
    """This holds the text of the files that a test is written in, by relative path."""

    files: dict[str, str]
    """Modules stand in the order in which they register their steps."""
    folder: str | None = None
    """The files lie here. It is None for a test that came as a record, and has them to itself."""
    base: str | None = None
    """Within `folder`, this is the folder with the hooks and the steps' folder."""
    language: str | None = None
    """This is the language of Gherkin that does not name its own."""

    @cached_property
    def digest(self) -> str:
        return digest(sorted(self.files.items()), self.language)

    @cached_property
    def content_digest(self) -> str:
        """This digest stays the same when lines move or files are renamed."""
        return digest(sorted(re.sub(r"\n\s*\n", "\n", text).strip() for text in self.files.values()))


class ScenarioPlace(Value):
    """A place names a scenario by its line, or an Outline's row by the Outline's line and the row's position from 0.

    With no row, the line of an Outline or of its Examples stands for all their rows.
    """

    file: str
    line: int
    row: int | None = None
    node: str | None = None
    """This is `Test.node`. Where it lacks parameters, it stands for all that the test has."""

    @property
    def whole(self) -> "ScenarioPlace":
        """For a row, returns the place of its Outline."""
        return ScenarioPlace(file=self.file, line=self.line)


class HookRow(Value):
    """This is a row of an Outline whose Examples a hook has changed."""

    number: int
    among: int
    """The Outline then has this many rows."""
    values: dict[str, str]


class Test(Value):
    """A test is a scenario's place in a project, and the requirement that it is meant to check."""

    runner: str
    """This is the name of the runner's folders, such as `behave`."""
    project_id: str
    requirement_id: str
    test_id: str
    requirement: str
    requirement_summary: str = ""
    project: ProjectText
    file: str
    line: int | None = None
    """The scenario or its Outline row starts on this line. None stands for everything in its file."""
    earlier_lines: tuple[int, ...] = ()
    """The scenarios that Behave runs before it in that file start on these lines."""
    row: HookRow | None = None
    """Where this is set, `line` is the Outline's."""
    empty_tables: tuple[int, ...] = ()
    """On these lines stand selected Examples that have no rows. The test stands for the rows that a hook may add."""
    node: str | None = None
    """A runner that knows its tests by name, as in `tests/test_cart.py::test_total[3]`, calls it this."""
    has_gherkin: bool = True
    """Its steps are written in words, apart from their code. Without that, only its code can be reviewed."""
    details: dict[str, Any] = {}
    """Only its runner reads this. It must follow from the project's files, since no key hashes it."""

    @property
    def is_record(self) -> bool:
        """Says whether it came as a row of a table or of E2EDev's JSON, rather than from a project's own files."""
        return self.project.folder is None

    @property
    def folder(self) -> str:
        """Returns the folder of the project that holds its suite."""
        return self.project.base or self.file.rpartition("/")[0] or "."

    @property
    def has_no_rows(self) -> bool:
        return bool(self.empty_tables)

    @property
    def suite_key(self) -> str:
        return f"{self.project_id}::{self.requirement_id}"

    @property
    def record_key(self) -> str:
        return f"{self.suite_key}::{self.test_id}"

    @property
    def location(self) -> str:
        """Names the test as its runner's command line does."""
        if self.node:
            return self.node
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def with_project(self, **changes: object) -> "Test":
        """The project is made afresh, since a copy would keep the old digest."""
        return self.model_copy(update={"project": ProjectText.model_validate(dict(self.project) | changes)})


def with_distinct_ids(tests: Iterable[Test]) -> list[Test]:
    """Of the tests with one key, the second gets `~2`, and so on."""
    distinct: dict[str, Test] = {}
    for test in tests:
        renamed = test
        number = 1
        while renamed.record_key in distinct:
            number += 1
            renamed = test.model_copy(update={"test_id": f"{test.test_id}~{number}"})
        distinct[renamed.record_key] = renamed
    return list(distinct.values())


class Suite(NamedTuple):
    """A suite is the selected tests of one requirement."""

    key: str
    tests: tuple[Test, ...]

    @property
    def has_gherkin(self) -> bool:
        return all(test.has_gherkin for test in self.tests)


class Shard(Value):
    number: int
    count: int
    whole: str
    """It hashes what all the shards hold together."""
    positions: tuple[int, ...]
    """These are the positions of its tests among those of all the shards."""
    together: "Inventory | None" = None
    """Where tests are run, it holds those of all the shards, since their first runs may decide the mutants."""


class Inventory(Value):
    """The inventory holds the selected tests, in input order."""

    tests: tuple[Test, ...]
    applications: dict[str, Application] = {}
    """It maps project ids to applications. A project without one is not run."""
    partial_suites: tuple[str, ...] = ()
    """These are the keys of the suites that the selection cut short."""
    is_a_selection: bool = False
    """Its projects have other tests too."""
    warnings: tuple[str, ...] = ()
    shard: Shard | None = None

    @model_serializer
    def _packed(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in Inventory.model_fields}
        return own | packed([dict(test) for test in self.tests])

    @model_validator(mode="before")
    @classmethod
    def _unpacked(cls, content: Any) -> Any:
        if not isinstance(content, dict) or "texts" not in content:
            return content
        return content | {"tests": unpacked(content, ProjectText.model_validate)}

    @property
    def served_application(self) -> Application | None:
        """A run has at most one, and then no other application."""
        first = next(iter(self.applications.values()), None)
        if first and first.is_served:
            return first
        return None

    @property
    def whole(self) -> "Inventory":
        """Returns an inventory of the tests whose first runs are made. In a shard, these may be other shards' too."""
        if self.shard and self.shard.together:
            return self.shard.together
        return self

    def as_shard(self, shard: Shard, suite_keys: Collection[str]) -> "Inventory":
        """Returns the tests of those suites as that shard, whose positions are worked out anew."""
        positions = tuple(position for position, test in enumerate(self.tests) if test.suite_key in suite_keys)
        together = Inventory(tests=self.tests) if self.applications else None
        shard = shard.model_copy(update={"positions": positions, "together": together})
        return self.changed(tests=[self.tests[position] for position in positions], shard=shard)

    @cached_property
    def by_key(self) -> dict[str, Test]:
        return {test.record_key: test for test in self.tests}

    @cached_property
    def suites(self) -> list[Suite]:
        members = defaultdict(list)
        for test in self.tests:
            members[test.suite_key].append(test)
        return [Suite(key, tuple(tests)) for key, tests in members.items()]

    @cached_property
    def applications_digest(self) -> str:
        return digest(sorted((project, application.digest) for project, application in self.applications.items()))


Shard.model_rebuild()
