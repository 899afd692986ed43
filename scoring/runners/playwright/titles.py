"""Makes a test's name and its key from its titles: those of its groups, and then its own."""

import re
from collections.abc import Sequence

from scoring.model.naming import LONGEST_ID, slug

SEPARATOR = " \u203a "
"""As in Playwright's own output, this stands between a test's file and each of its titles."""
TAG_IN_A_TITLE = re.compile(r"(?<!\S)@\S+")


def in_words(titles: Sequence[str]) -> str:
    return ": ".join(" ".join(TAG_IN_A_TITLE.sub("", title).split()) for title in titles)


def id_of(titles: Sequence[str]) -> str:
    return slug(in_words(titles))[-LONGEST_ID:].strip("-") or "untitled"


def titles_in(node: str | None) -> list[str]:
    return (node or "").split(SEPARATOR)[1:]
