"""A mutant is a deliberate fault in an application. A policy chooses among the many that are possible."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import zip_longest
from typing import TypeVar

from scoring.model.changes import ChangedLines, changed_line_among
from scoring.model.reviews import Evidence, Field
from scoring.model.values import Place, Value, digest

T = TypeVar("T")


class ResponseEdit(Value):
    """In each response to the request, or else in each page, `before` becomes `after`. Both are bytes, as Latin-1."""

    request: str | None
    before: str
    after: str
    status: int | None
    is_fixed_text: bool
    """It stands so in a template, rather than coming from the application's data."""


class Function(Value):
    name: str
    """It is empty where nothing names the function."""
    line: int


class Mutant(Value):
    """Replacing bytes `start` to `end` (exclusive) of `file` with `replacement` makes the mutant on disk."""

    mutant_id: str
    target: str | None = None
    """This is the language of the source that it is made in, or None if it goes in on the way to the browser."""
    operator: str
    file: str
    start: int
    end: int
    line: int
    original: str
    replacement: str
    function: Function | None = None
    """The edit lies in this function."""
    shared_effect: str | None = None
    """Mutants with the same one behave alike, so one run serves them all."""
    suspected_equivalent: str | None = None
    """It says why the source suggests that no test could tell it from the original."""
    origin: Place | None = None
    """Where the file is a bundle, this is the line that the code was built from."""
    response: ResponseEdit | None = None
    fault: str | None = None
    """This is the code of a bug script, where the mutant is a seeded fault."""

    @property
    def place(self) -> Place:
        return self.origin or Place(file=self.file, line=self.line)

    @property
    def last_line(self) -> int:
        """Returns the line of its place on which its edit ends. In a bundle's source, only the first is known."""
        if self.origin:
            return self.origin.line
        return self.line + self.original.count("\n")

    @property
    def is_often_harmless(self) -> bool:
        """Says whether it changes only fixed text, or moves a boundary by one."""
        if self.response:
            return self.response.is_fixed_text
        is_a_boundary = self.operator == "comparison" and self.original.strip("=") in ("<", ">")
        return is_a_boundary or self.operator == "string_literal"

    @property
    def evidence(self) -> Evidence:
        return Evidence.at(Field.APPLICATION, self.place, self.original or None)


class MutationPolicy(Value):
    """The policy says which mutants a run wants. A cap of None is no cap."""

    operators: tuple[str, ...]
    most: int | None
    most_per_project: int | None
    seed: int
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    faults: dict[str, str] = {}
    """It maps the file of each bug script to its code."""
    names_operators: bool = False
    """The user has chosen the operators, so each applies even where another target covers the same code."""
    lines: dict[str, ChangedLines] | None = None
    """With `--since`, only these lines are mutated, by project."""
    required: dict[str, tuple[str, ...]] = {}
    """Those of these mutants that still exist are run in any case. They are listed by project."""
    follows_reach: bool = False
    """Under a cap, the mutants are chosen from what the tests reach."""

    @property
    def allows_all(self) -> bool:
        return not (self.include or self.exclude or self.names_operators or self.lines is not None)

    def allows(self, place: Place) -> bool:
        if self.include and not _fits(place.file, self.include):
            return False
        return not _fits(place.file, self.exclude)

    def allows_lines(self, project_id: str, place: Place, last_line: int) -> bool:
        """Says whether an edit from the place to that line touches a line that may be mutated."""
        if self.lines is None:
            return True
        changed = self.lines.get(project_id, {}).get(place.file, {})
        return changed_line_among(changed, place.line, last_line) is not None


def _fits(file: str, patterns: Iterable[str]) -> bool:
    """A pattern may name the file or a folder above it, from the root or from any folder on."""
    cores = (pattern.removeprefix("./").replace("**/", "*").strip("/") for pattern in patterns)
    return any(fnmatchcase(f"/{file}/", f"*/{core}/*") for core in cores)


class MutationPlan(Value):
    """The plan holds one project's chosen mutants."""

    mutants: tuple[Mutant, ...] = ()
    candidates: int = 0
    files_left_alone: dict[str, str] = {}
    """It maps each file that is not mutated to the reason."""
    is_served: bool = False
    """Its mutants go in on the way to the browser, and some may never arrive."""
    is_whole: bool = False
    """No cap, pattern or choice of operators leaves a mutant out."""
    has_required_mutants: bool = False
    """Some were required, and only those that no longer exist can be missing."""
    pool: tuple[str, ...] = ()
    """Only `places` of these mutants are to be run, and the controls decide which. Any prefix is a fair sample."""
    places: int = 0

    def with_only(self, chosen: Collection[str]) -> "MutationPlan":
        """Returns the plan without the mutants of its pool that are not chosen."""
        left_out = set(self.pool) - set(chosen)
        mutants = [mutant for mutant in self.mutants if mutant.mutant_id not in left_out]
        return self.changed(mutants=mutants, pool=(), places=0)

    @property
    def has_source_mutants(self) -> bool:
        return any(mutant.target for mutant in self.mutants)

    @cached_property
    def digest(self) -> str:
        return digest([mutant.mutant_id for mutant in self.mutants])


def spread(
    items: Iterable[T], *, group: Callable[[T], str], rank: Callable[[T], str] | Callable[[T], int]
) -> Iterator[T]:
    """Yields every group's first item, then every group's second, and so on. Any prefix is a fair sample."""
    groups = defaultdict(list)
    for item in sorted(items, key=rank):
        groups[group(item)].append(item)
    for turn in zip_longest(*groups.values()):
        yield from (item for item in turn if item is not None)
