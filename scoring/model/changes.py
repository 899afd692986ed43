"""A change is what differs from a Git commit. A run with `--since` asks whether any test would notice it go wrong."""

from typing import NamedTuple

from scoring.model.values import Value


class Head(NamedTuple):
    """A function's head is its lines up to the start of its body. Its unit of coverage stands on one of them."""

    first: int
    last: int

    def holds(self, line: int) -> bool:
        return self.first <= line <= self.last


ChangedLines = dict[str, dict[int, Head | None]]
"""It maps each file's changed lines to the function around them, or to None where they may run outside any."""


def changed_line_among(lines: dict[int, Head | None], first: int, last: int) -> int | None:
    """Returns the first changed line that an edit from `first` to `last` touches.

    An edit that takes in a whole function does not touch the lines within it, since it acts where they never run.
    """
    for number in range(first, last + 1):
        if number in lines:
            head = lines[number]
            if head is None or first > head.last:
                return number
    return None


class Change(Value):
    ref: str
    commit: str
    """It is where the history of the ref and that of HEAD part."""
    lines: dict[str, ChangedLines]
    """These are the lines that may be mutated, by project."""
    folders: dict[str, str]
    """It gives each project's application by its path from the repository's root."""
    edited_tests: tuple[str, ...]
    """These new and edited tests face every mutant. The others face only those that are not yet killed."""
    all_tests: int
    """The settings select this many, before the change narrows them."""
    why_all_run: str | None
    needs_the_suites_run: bool
    most_mutants: int | None


class Checkout(Value):
    """It says which commit a run's applications came from."""

    commit: str
    uncommitted: dict[str, str]
    """It hashes each of their files that differed from the commit, by its path from the repository's root."""


class TestReach(Value):
    line: int | None
    seconds: float
    functions: dict[str, tuple[int, ...]]
    """It lists by file the lines of the functions that the test ran."""


class Reach(Value):
    """It says which functions each test ran at a commit. Each run with `--since` hands it on to the next."""

    checkout: Checkout
    conditions: str
    """It hashes how the applications were run."""
    functions: dict[str, dict[str, tuple[int, ...]]]
    """It lists by project and file the lines of all the functions that were measured."""
    tests: dict[str, TestReach]
    """Only tests that passed steadily are here, by record key."""
    needs_its_order: bool
    """Some test depends on another, or is a row that a hook has made."""
