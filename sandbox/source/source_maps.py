"""Maps a place in a bundle to the line that it was built from. Python has no maintained library for this."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from scoring.model.values import Place

DIGITS = {digit: value for value, digit in enumerate(f"{ascii_uppercase}{ascii_lowercase}{digits}+/")}


class SourceMap:
    def __init__(self, content: bytes, code: bytes) -> None:
        """Raises ValueError, LookupError or TypeError if it is no map of that code."""
        given = json.loads(content)
        self._offsets: list[int] = []
        self._places: list[tuple[str | None, int]] = []
        lines = code.split(b"\n")
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        bytes_before_columns = lru_cache(maxsize=1)(lambda row: _bytes_before_columns(lines[row]))
        for section in given.get("sections") or [{"offset": {"line": 0, "column": 0}, "map": given}]:
            for row, column, place in _segments_of(section):
                if row < len(lines):
                    bytes_before = bytes_before_columns(row)
                    self._offsets.append(starts[row] + bytes_before[min(column, len(bytes_before) - 1)])
                    self._places.append(place)

    @property
    def has_own_code(self) -> bool:
        return any(file for file, _ in self._places)

    def origin(self, offset: int) -> Place | None:
        """Returns None for a library's code, and for the bundler's."""
        index = bisect_right(self._offsets, offset) - 1
        if index < 0:
            return None
        file, line = self._places[index]
        return Place(file=file, line=line) if file else None


def _segments_of(section: dict[str, Any]) -> Iterator[tuple[int, int, tuple[str | None, int]]]:
    """Gives the row and column at which each segment starts, with the file and line that it comes from."""
    given = section["map"]
    source = 0
    line = 0
    column = section["offset"]["column"]
    for row, segments in enumerate(given["mappings"].split(";"), start=section["offset"]["line"]):
        for step, *origin in map(_numbers, filter(None, segments.split(","))):
            column += step
            if origin:
                source += origin[0]
                line += origin[1]
            yield row, column, (given["sources"][source] if origin else None, line + 1)
        column = 0


def _bytes_before_columns(line: bytes) -> range | list[int]:
    """A map counts UTF-16 units."""
    if line.isascii():
        return range(len(line) + 1)
    sizes = (len(character.encode()) for character in line.decode(errors="replace"))
    return [0, *accumulate(unit for size in sizes for unit in ((2, 2) if size == 4 else (size,)))]


def _numbers(segment: str) -> Iterator[int]:
    """Decodes Base64 VLQ, which has five bits to a digit, the lowest first, and the sign in the very lowest."""
    value = 0
    shift = 0
    for digit in map(DIGITS.__getitem__, segment):
        value |= (digit & 31) << shift
        shift += 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = 0
            shift = 0
