"""Picks out what must not reach a report: the values of variables and `.env` files, and of saved logins."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ...browser.credentials import SECRET_WORDS
from ...protocol import is_outside

SOUNDS_SECRET = re.compile(f"{SECRET_WORDS}|pass|pin|user|mail|login", re.IGNORECASE)
# A shorter value could be any word or number of a page.
SHORTEST_NAMED = 4
SHORTEST = 8
TELLS_NOTHING = re.compile(r"development|production|localhost|127\.0\.0\.1|https?://[^@?#]*")


def among_variables(variables: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in variables:
        shortest = SHORTEST_NAMED if SOUNDS_SECRET.search(name) else SHORTEST
        is_harmless = TELLS_NOTHING.fullmatch(value) and not is_outside(value)
        if len(value) >= shortest and not is_harmless:
            yield value


def in_a_login(state: dict[str, Any]) -> Iterator[str]:
    """The state is what Playwright calls `storageState`."""
    entries = list(state.get("cookies") or ())
    for origin in state.get("origins") or ():
        entries += origin.get("localStorage") or ()
    for entry in entries:
        yield from among_variables([(entry["name"], entry["value"])])
        with suppress(ValueError):
            yield from _named_within(json.loads(entry["value"]))


def _named_within(value: object, name: str = "") -> Iterator[str]:
    """Stored JSON also has what a page is about, so only what its name marks is taken."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _named_within(inner, key)
    elif isinstance(value, str) and SOUNDS_SECRET.search(name):
        yield from among_variables([(name, value)])
