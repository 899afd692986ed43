"""Reads pytest's settings, and the options by which it chooses tests."""

import argparse
import configparser
import shlex
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from e2eval.errors import InputError
from e2eval.files.text import read_text, unix_lines
from e2eval.settings import Settings

# The first that has a section for pytest wins.
SETTINGS_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
DEFAULTS = {
    "python_files": "test_*.py *_test.py",
    "python_classes": "Test",
    "python_functions": "test",
    "norecursedirs": "*.egg .* _darcs build CVS dist node_modules venv {arch}",
}

CHOOSING = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
CHOOSING.add_argument("-k", dest="keywords", default="")
CHOOSING.add_argument("-m", dest="marks", default="")
CHOOSING.add_argument("-c", "--config-file")
for repeated in ("--deselect", "--ignore", "--ignore-glob"):
    CHOOSING.add_argument(repeated, action="append", default=[])
CHOOSING.add_argument("-o", "--override-ini", action="append", default=[])


@dataclass(frozen=True)
class Configuration:
    folder: Path
    """This is pytest's root folder."""
    values: dict[str, Any]
    arguments: Sequence[str]
    """These are the user's own, which come after `addopts`."""

    @cached_property
    def options(self) -> argparse.Namespace:
        return options_among([*_words(self.values.get("addopts", "")), *self.arguments])

    def words(self, name: str) -> list[str]:
        overrides = dict(entry.partition("=")[::2] for entry in self.options.override_ini)
        return _words((DEFAULTS | self.values | overrides).get(name, ""))

    def collects(self, kind: str, name: str) -> bool:
        """Says whether `python_classes` or `python_functions` takes that name."""
        return any(name.startswith(word) or fnmatchcase(name, word) for word in self.words(kind))


def arguments_in(settings: Settings) -> list[str]:
    try:
        words = shlex.split(settings.pytest_args or "")
    except ValueError as error:
        raise InputError(f"--pytest-args: {str(error).lower()}. Write it like \"-k 'cart and not slow'\".") from error
    if settings.tags:
        words += ["-m", " and ".join(f"({tags.replace('@', '')})" for tags in settings.tags)]
    return words


def options_among(arguments: Sequence[str]) -> argparse.Namespace:
    try:
        return CHOOSING.parse_known_args(arguments)[0]
    except argparse.ArgumentError as error:
        raise InputError(f"--pytest-args, or pytest's addopts: {error}. Correct it.") from error


def configuration_for(folder: Path, root: Path, arguments: Sequence[str]) -> Configuration:
    """Returns the settings that pytest takes for a test in that folder: the nearest above it."""
    named = options_among(arguments).config_file
    if named:
        return Configuration((root / named).parent, _section_of(root / named) or {}, arguments)
    for place in (folder, *folder.parents):
        for file in (place / name for name in SETTINGS_FILES):
            values = _section_of(file) if place.is_relative_to(root) and file.is_file() else None
            if values is not None:
                return Configuration(place, values, arguments)
    return Configuration(root, {}, arguments)


def _section_of(file: Path) -> dict[str, Any] | None:
    """Returns None for a file that says nothing about pytest."""
    text = unix_lines(read_text(file))
    is_its_own = "pytest" in file.name
    if not (is_its_own or "pytest" in text):
        return None
    section: dict[str, Any] | None
    try:
        if file.suffix == ".toml":
            content = tomllib.loads(text)
            section = content.get("tool", content).get("pytest")
            section = section and section.get("ini_options", section)
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
            parser.read_string(text)
            section = next((dict(parser[name]) for name in ("pytest", "tool:pytest") if name in parser), None)
    except (tomllib.TOMLDecodeError, configparser.Error) as error:
        raise InputError(f"{file}: pytest cannot read it ({' '.join(str(error).split())}). Correct it.") from error
    if section is None and is_its_own:
        return {}
    return section


def _words(value: object) -> list[str]:
    if isinstance(value, list):
        return list(map(str, value))
    try:
        return shlex.split(str(value or ""))
    except ValueError as error:
        raise InputError(f"pytest's settings have an open quote in {value!r}. Close it.") from error
