"""Describes a change to a test's files, and makes changes in those files."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from scoring.analysis.steps.modules import UnloadableError, parse_module
from scoring.model.values import Place, Value
from scoring.strengthening.diffs import diff_of
from scoring.strengthening.promises import Pin

LINE = re.compile(r"[^\r\n]*(?:\r+\n?|\n)|[^\r\n]+")
BYTE_ORDER_MARK = "\ufeff"
IMPORTS_TO_DROP = ("import time", "from time import sleep", "import contextlib", "from contextlib import suppress")


class ChangeKind(StrEnum):
    ASSERTION = "assertion"
    MENDED_CHECK = "mended_check"
    SLEEP = "sleep"
    REPAIR = "repair"
    SCENARIO = "scenario"

    @property
    def is_by_the_model(self) -> bool:
        return self in (ChangeKind.REPAIR, ChangeKind.SCENARIO)


class Splice(NamedTuple):
    """The lines take the place of those from `start` up to `end`, counted from 1. Equal ones are made once."""

    file: str
    start: int
    end: int
    lines: tuple[str, ...] = ()
    defines: str | None = None
    """This is the pattern of a new step, which can have only one definition."""

    def overlaps(self, other: "Splice") -> bool:
        shares_lines = self.file == other.file and self.start < other.end and other.start < self.end
        defines_the_same = self.defines is not None and self.defines == other.defines
        return self != other and (shares_lines or defines_the_same)


Lines = list[tuple[int | Splice, str]]
"""Each line comes with its origin: its number in the file as it was, or the splice that wrote it."""


class Aim(NamedTuple):
    """An assertion was made for this test, whose inspections show that it kills these survivors and no others."""

    record_key: str
    kills: frozenset[str]


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    place: Place
    splices: tuple[Splice, ...]
    reason: str = field(compare=False)
    record_keys: tuple[str, ...] = field(compare=False)
    """These are the keys of the tests that run the changed code."""
    pins: tuple[Pin, ...] = field(default=(), compare=False)
    aim: Aim | None = field(default=None, compare=False)

    @property
    def may_lose_kills(self) -> bool:
        """An added, tightened or mended check fails wherever the test did before."""
        return self.kind not in (ChangeKind.ASSERTION, ChangeKind.MENDED_CHECK)


class Refusal(Value):
    """A refusal is a change that was thought of, and is not offered."""

    record_key: str
    kind: ChangeKind
    place: Place | None
    reason: str
    doubts_the_application: bool = False


def without_overlaps(changes: Iterable[Change]) -> list[Change]:
    """Drops each change that overlaps an earlier one."""
    kept: list[Change] = []
    for change in changes:
        if not any(ours.overlaps(theirs) for other in kept for theirs in other.splices for ours in change.splices):
            kept.append(change)
    return kept


class Patched:
    """Holds the files with some changes made. They keep their line endings and their byte order marks."""

    def __init__(self, files: Mapping[str, str], changes: Sequence[Change]) -> None:
        self._before = files
        self.files = dict(files)
        self._origins: dict[str, list[int | Splice]] = {}
        splices = dict.fromkeys(splice for change in changes for splice in change.splices)
        for file in dict.fromkeys(splice.file for splice in splices):
            self._patch(file, [splice for splice in splices if splice.file == file])

    def _patch(self, file: str, splices: list[Splice]) -> None:
        text = self._before[file].removeprefix(BYTE_ORDER_MARK)
        first_ending = re.search(r"\r+\n?|\n", text)
        ending = first_ending[0] if first_ending else "\n"
        lines: Lines = list(enumerate(LINE.findall(text), 1))
        # What ends a function goes before a new one that starts there.
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end, bool(splice.defines)))[::-1]:
            lines[splice.start - 1 : splice.end - 1] = [(splice, line + ending) for line in splice.lines]
        if file.endswith(".feature"):
            lines = _with_and_for_then(lines)
        elif file.endswith(".py"):
            lines = _without_unused_imports(lines, text)
        ended = [line if line.endswith(("\r", "\n")) else line + ending for _, line in lines[:-1]]
        mark = BYTE_ORDER_MARK if self._before[file].startswith(BYTE_ORDER_MARK) else ""
        self.files[file] = mark + "".join([*ended, *(line for _, line in lines[-1:])])
        self._origins[file] = [origin for origin, _ in lines]

    def moved(self, file: str, line: int) -> int:
        """Returns where a line stands now, or the first of those that have replaced it."""
        for now, origin in enumerate(self._origins.get(file, ()), 1):
            if origin == line or (isinstance(origin, Splice) and origin.start <= line < origin.end):
                return now
        return line

    @cached_property
    def shifts(self) -> dict[str, tuple[tuple[int, int], ...]]:
        """Returns how far the kept lines have moved, and the first of each replacement, as `Retrial.shifts` has it."""
        shifts = {}
        for file, origins in self._origins.items():
            distances: dict[int, int] = {}
            for now, origin in enumerate(origins, 1):
                if isinstance(origin, int):
                    distances[origin] = now - origin
                elif origin.start < origin.end:
                    distances.setdefault(origin.start, now - origin.start)
            shifts[file] = tuple(next(run) for _, run in groupby(distances.items(), key=lambda pair: pair[1]))
        return shifts

    def wrote(self, change: Change, place: Place | None) -> bool:
        if place is None:
            return False
        origins = self._origins.get(place.file, [])
        return place.line <= len(origins) and origins[place.line - 1] in change.splices

    def diff(self, prefix: str = "") -> str:
        """Returns the changes as `git apply` and `patch -p1` read them."""
        return "".join(diff_of(prefix + file, self._before[file], self.files[file]) for file in self._origins)


def _with_and_for_then(lines: Lines) -> Lines:
    """Whichever of several new steps are made, only the first begins with Then."""
    reworded: Lines = []
    for (origin_above, above), (origin, line) in pairwise([(0, ""), *lines]):
        if isinstance(origin_above, Splice) and above.lstrip().startswith("Then "):
            reworded.append((origin, re.sub(r"^(\s*)Then ", r"\1And ", line)))
        else:
            reworded.append((origin, line))
    return reworded


def _without_unused_imports(lines: Lines, before: str) -> Lines:
    """The last sleep or `suppress` takes its import with it."""
    lost = _names_in(before) - _names_in("".join(line for _, line in lines), otherwise=_names_in(before))
    unused = [statement for statement in IMPORTS_TO_DROP if statement.split()[-1] in lost]
    kept: Lines = []
    for (_, above), (origin, line) in pairwise([(0, ""), *lines]):
        leaves_a_gap = above.rstrip() in unused and not line.strip() and not (kept and kept[-1][1].strip())
        if line.rstrip() not in unused and not leaves_a_gap:
            kept.append((origin, line))
    return kept


@lru_cache(maxsize=32)
def _names_in(code: str, otherwise: frozenset[str] = frozenset()) -> frozenset[str]:
    """Returns the names that the code uses, or `otherwise` if it does not parse."""
    try:
        module = parse_module("", code.encode(errors="replace").decode())
    except UnloadableError:
        return otherwise
    return frozenset(node.id for node in module.nodes if isinstance(node, ast.Name))
