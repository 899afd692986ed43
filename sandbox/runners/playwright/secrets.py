"""Collects what must not reach a report: the values of variables and `.env` files, and of saved logins."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...browser.credentials import SECRET_HEADER, SECRET_WORDS
from ...protocol import is_outside

SOUNDS_SECRET = re.compile(f"{SECRET_WORDS}|pass|(?<![a-z])pin|user|mail|login", re.IGNORECASE)
# A shorter value could be any word or number of a page.
SHORTEST_NAMED = 4
SHORTEST = 8
TELLS_NOTHING = re.compile(r"true|false|null|development|production|localhost|127\.0\.0\.1|https?://[^@?#]*", re.I)


class Secrets:
    """A job writes each to a file as soon as it hears of it, since the job may be ended at any time."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "secrets.jsonl"
        self._of_dotenv_files = folder / "dotenv.json"

    def all(self) -> set[str]:
        found: set[str] = set()
        if self._file.exists():
            found.update(map(json.loads, self._file.read_text().split("\n")[:-1]))
        if self._of_dotenv_files.exists():  # `hook/dotenv.cjs` writes it
            found.update(_worth_hiding(json.loads(self._of_dotenv_files.read_bytes())))
        return found

    def add_variables(self, variables: dict[str, str]) -> None:
        """Of these, only those are secret whose names say so, or that hold a password within an address."""
        marked = [
            (name, value)
            for name, value in variables.items()
            if SOUNDS_SECRET.search(name) or re.search(r"://[^/]*:[^/]*@", value)
        ]
        self._add(_worth_hiding((name, value) for name, value in marked if not _is_a_path(value)))

    def add_login(self, given: dict[str, Any]) -> None:
        """It is what Playwright calls a `storageState`, or a command's parameters that may hold one."""
        state = given.get("storageState") or given
        entries = list(state.get("cookies") or ())
        for origin in state.get("origins") or ():
            entries += origin.get("localStorage") or ()
        for entry in entries:
            self._add(_worth_hiding([(entry["name"], entry["value"])]))
            with suppress(ValueError):
                self._add(_named_within(json.loads(entry["value"])))
        headers = given.get("extraHTTPHeaders") or given.get("headers") or ()
        for header in headers:
            if SECRET_HEADER.search(header["name"]):
                self._add(_worth_hiding([(header["name"], header["value"].rpartition(" ")[2])]))
        self._add(_named_within(given.get("httpCredentials")))

    def _add(self, values: Iterable[str]) -> None:
        new = set(values)
        if new:
            with self._file.open("a") as file:
                file.writelines(f"{json.dumps(value)}\n" for value in new - self.all())


def _worth_hiding(variables: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in variables:
        shortest = SHORTEST_NAMED if SOUNDS_SECRET.search(name) else SHORTEST
        is_harmless = TELLS_NOTHING.fullmatch(value) and not is_outside(value)
        if len(value) >= shortest and not is_harmless:
            yield value


def _is_a_path(value: str) -> bool:
    with suppress(OSError, ValueError):
        return value.startswith("/") and Path(value).exists()
    return False


def _named_within(value: object, name: str = "") -> Iterator[str]:
    """Stored JSON also has what a page is about, so only what its name marks is taken."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _named_within(inner, key)
    elif isinstance(value, str) and SOUNDS_SECRET.search(name):
        yield from _worth_hiding([(name, value)])
