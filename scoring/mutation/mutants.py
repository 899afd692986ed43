"""A deliberate fault in an application, and the rule for choosing among many."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import zip_longest
from typing import TypeVar

from scoring.reviews import Evidence, Field
from scoring.values import Place, Value, digest

T = TypeVar("T")


class Mutant(Value):
    """Replacing bytes `start` to `end` (exclusive) of `file` with `replacement` makes the mutant on disk."""

    mutant_id: str
    operator: str
    file: str
    start: int
    end: int
    line: int
    original: str
    replacement: str
    shared_effect: str | None = None
    """Mutants with the same one behave alike, so one run serves them all."""
    suspected_equivalent: str | None = None
    """Why the source suggests that no test could tell it from the original."""

    @property
    def evidence(self) -> Evidence:
        return Evidence.at(Field.APPLICATION, Place(file=self.file, line=self.line), self.original)


class MutationPolicy(Value):
    """Which mutants a run wants. None is no cap."""

    operators: tuple[str, ...]
    most: int | None
    most_per_project: int | None
    seed: int


class MutationPlan(Value):
    """One project's chosen mutants."""

    mutants: tuple[Mutant, ...] = ()
    candidates: int = 0
    files_left_alone: dict[str, str] = {}
    """With the reason for each."""

    @cached_property
    def digest(self) -> str:
        return digest([mutant.mutant_id for mutant in self.mutants])


def spread(
    items: Iterable[T], *, group: Callable[[T], str], rank: Callable[[T], str] | Callable[[T], int]
) -> Iterator[T]:
    """Every group's first item, then every group's second, and so on: any prefix is a fair sample."""
    groups = defaultdict(list)
    for item in sorted(items, key=rank):
        groups[group(item)].append(item)
    for turn in zip_longest(*groups.values()):
        yield from (item for item in turn if item is not None)
