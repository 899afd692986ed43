"""This module makes ids from the words of tests, and names a few of many tests in a message."""

import re
from collections import Counter
from collections.abc import Sequence

from scoring.model.values import digest

LONGEST_ID = 100
MOST_TESTS_NAMED = 5
BETWEEN_CAMEL_CASE_WORDS = r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"


def slug(text: str) -> str:
    """Returns the text in a form that is fit for an id, with no comma and no colon."""
    return re.sub(r"\W+", "-", text.casefold()).strip("-")


def row_ids(outline_name: str, rows: Sequence[Sequence[str]]) -> list[str]:
    """The id of an Outline's row comes from its words alone, so that it survives moved lines and rows."""
    words = {tuple(row): slug(" ".join(row))[:LONGEST_ID] for row in rows}
    uses = Counter(words.values())
    ids = []
    for cells in map(tuple, rows):
        test_id = f"{slug(outline_name)[:LONGEST_ID]}.{words[cells]}"
        if uses[words[cells]] > 1:  # as 1 and -1 have the same words
            test_id += f"~{digest(cells)[:4]}"
        ids.append(test_id)
    return ids


def name_some(record_keys: Sequence[str]) -> str:
    named = ", ".join(record_keys[:MOST_TESTS_NAMED])
    others = len(record_keys) - MOST_TESTS_NAMED
    if others > 0:
        return f"{named} and {others} more"
    return named
