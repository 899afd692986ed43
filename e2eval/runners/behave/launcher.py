"""Reads `--behave-command`."""

import re
import shlex
from contextlib import suppress
from pathlib import Path

from e2eval.errors import InputError

CHOOSES_SCENARIOS = re.compile(r"-[tniew]|--(tags|name|include|exclude|wip|stage)\b")


def read_launcher(command: str, folder: Path) -> list[str]:
    """The command must run within our own process, which rules out wrappers such as `poetry run`."""
    words = []
    with suppress(ValueError):
        words = shlex.split(command)
    if words and re.fullmatch(r"python[\d.]*", Path(words[0]).name):
        words = words[1:]
    for word in words:
        if CHOOSES_SCENARIOS.match(word):
            raise InputError(
                f"--behave-command: e2eval chooses the scenarios, so drop {word}. Use --tags, or behave.ini."
            )
    if words and Path(words[0]).name == "behave":
        return ["-m", "behave", *words[1:]]
    if len(words) > 1 and words[0] == "-m":
        return words
    if words and words[0].endswith(".py") and (folder / words[0]).is_file():
        return words
    raise InputError(
        f"--behave-command {command!r} is no Python script of the project, and no module. "
        "Write it like 'manage.py behave' or 'behave -D name=value', and choose the environment with --python."
    )
