"""Shows a file as numbered lines, with quotes marked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup, escape

from scoring.model.reviews import Evidence

LINE_AND_BREAKS = re.compile(r"(.*)(\n*)")


class Line(NamedTuple):
    number: int
    html: Markup


def lines_of(text: str) -> list[Line]:
    return marked(enumerate(re.split(r"\r?\n", text.rstrip()), 1))


def without_repeated_blanks(text: str) -> Iterator[tuple[int, str]]:
    """Yields numbered lines, and a blank one only below one that is not. A narrowed file is nearly all blank."""
    number = 1
    for match in LINE_AND_BREAKS.finditer(text.replace("\r\n", "\n").rstrip()):
        line, breaks = match.groups()
        if line:
            yield number, line
            if len(breaks) > 1:
                yield number + 1, ""
        number += len(breaks)


def marked(lines: Iterable[tuple[int, str]], quotes: Iterable[tuple[Evidence, str]] = ()) -> list[Line]:
    """Each quote comes with the class of its mark. Of two on one line, the first is marked."""
    marks: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for evidence, kind in quotes:
        for number, part in enumerate((evidence.quote or "").split("\n"), evidence.line_start or 0):
            marks[number].append((part.strip(), kind))
    return [
        Line(number, _marked(line, *marks[number][0]) if number in marks else escape(line)) for number, line in lines
    ]


def _marked(line: str, quote: str, kind: str) -> Markup:
    if not quote or quote not in line:
        quote = line.strip() or "\n"  # `partition` refuses an empty text
    before, found, after = line.partition(quote)
    return Markup('{}<mark class="{}">{}</mark>{}').format(before, kind, found, after)
