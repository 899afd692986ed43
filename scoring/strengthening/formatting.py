"""Lays out the lines of a change as the project's own formatter does."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from scoring.strengthening.changes import Splice

Formatter = Callable[[str, str], str | None]
"""It gets a file's path and a text, and returns None where it does not apply or fails."""


def formatted(splice: Splice, text: str, formatter: Formatter) -> Splice:
    """A file that the formatter would change anyway is not kept by it, and its style is followed by hand."""
    if formatter(splice.file, text) != text:
        return splice
    lines = text.split("\n")
    above = lines[: splice.start - 1]
    below = lines[splice.end - 1 :]
    result = formatter(splice.file, "\n".join([*above, *splice.lines, *below]))
    if result is None:
        return splice
    new = result.split("\n")
    first = _shared(above, new)
    last = _shared(below[::-1], new[first:][::-1])
    return splice._replace(start=first + 1, end=len(lines) - last + 1, lines=tuple(new[first : len(new) - last]))


def _shared(ours: Sequence[str], theirs: Sequence[str]) -> int:
    """Counts the lines with which both begin."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
