"""Finds where a project keeps its features and steps, and what its Behave settings say."""

import configparser
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behave.configuration import read_configuration
from behave.exception import ConfigError

from e2eval.errors import InputError
from e2eval.runners.base import NotItsTestsError
from sandbox.applications.project import list_project

# The first wins.
SETTINGS_FILES = ("behave.ini", ".behaverc", "setup.cfg", "tox.ini", "pyproject.toml")
MARKS_A_ROOT = (*SETTINGS_FILES, "e2eval.toml", "manage.py", "requirements.txt", ".git")
MOST_LEVELS_UP = 3
SCRIPT_SUFFIXES = {".cjs", ".cts", ".js", ".mjs", ".mts", ".ts"}
STAGE_VARIABLE = "BEHAVE_STAGE"


@dataclass(frozen=True)
class Layout:
    root: Path
    """`behave` is run here."""
    base: Path
    """It holds the steps' folder and the hooks."""
    features: list[Path]
    settings: dict[str, Any]
    strays: list[Path]
    """These feature files lie elsewhere in the project, with no steps' folder. They may be another runner's."""

    @property
    def steps(self) -> Path:
        return self.base / _staged("steps", self.settings)

    @property
    def hooks(self) -> Path:
        return self.base / _staged("environment.py", self.settings)

    def leaves_features_out(self, path: Path) -> bool:
        """Says whether the path that the user gave is only a part of the suite."""
        if path.resolve() in (self.root, self.base):
            return False
        return not set(self.features).issuperset(_features_in(self.base))


def find_layout(path: Path, variables: Iterable[str] = ()) -> Layout | None:
    """The path is a project, a folder of its features, or one feature file. Returns None if none is for Python.

    The variables are those given with --env.
    """
    path = path.resolve()
    root = _root_of(path)
    settings = {"stage": _stage_in(variables)} | _read_settings(root)
    places = _places_of_features(path, root, settings)
    features = [file for place in places for file in _features_in(place) if _is_wanted(file, root, settings)]
    if not features:
        return None
    steps = _staged("steps", settings)
    bases = dict.fromkeys(filter(None, (_base_of(file, root, steps) for file in features)))
    if not bases:
        raise NotItsTestsError(
            f"{features[0]}: there is no {steps}/ folder beside it or above it. Put its step code in one."
        )
    if all(_has_only_scripts(base / steps) for base in bases):
        return None
    outermost = [base for base in bases if not set(base.parents) & bases.keys()]
    if len(places) > 1:  # where its settings list several paths, Behave takes the steps from the first
        outermost = outermost[:1]
    if len(outermost) > 1:
        raise InputError(f"{path}: it has several suites, such as {outermost[0]} and {outermost[1]}. Give one of them.")
    for file in features:
        if not file.is_relative_to(root):
            raise InputError(f"{file} lies outside the project {root}. Put Behave's settings in a folder above both.")
    strays = [file for file in features if places == [root] and not file.is_relative_to(outermost[0])]
    return Layout(
        root, outermost[0], [file for file in dict.fromkeys(features) if file not in strays], settings, strays
    )


def _places_of_features(path: Path, root: Path, settings: dict[str, Any]) -> list[Path]:
    if path != root:
        return [path]
    if settings.get("paths"):
        return [Path(place) for place in settings["paths"]]
    if (root / "features").is_dir():
        return [root / "features"]
    return [root]


def _stage_in(variables: Iterable[str]) -> str | None:
    given = dict(entry.split("=", 1) for entry in variables if "=" in entry)
    return given.get(STAGE_VARIABLE, os.environ.get(STAGE_VARIABLE))


def _has_steps(folder: Path) -> bool:
    """The settings that name the stage are only found from here, so the steps of any stage count."""
    return (folder / "steps").is_dir() or any(found.is_dir() for found in folder.glob("*_steps"))


def _has_only_scripts(steps: Path) -> bool:
    """Steps in TypeScript or JavaScript are another runner's."""
    suffixes = {file.suffix for file in steps.rglob("*")}
    return ".py" not in suffixes and bool(suffixes & SCRIPT_SUFFIXES)


def _root_of(path: Path) -> Path:
    folder = path if path.is_dir() else path.parent
    base = next(filter(_has_steps, _upwards_from(folder)), None)
    if base is None or (folder / "features").is_dir():
        if not path.is_dir() and folder.name == "features":
            return folder.parent
        return folder
    for candidate in _upwards_from(base):
        if any((candidate / name).exists() for name in MARKS_A_ROOT):
            return candidate
    return base.parent if base.name == "features" else base


def _upwards_from(folder: Path) -> list[Path]:
    return [folder, *folder.parents][: MOST_LEVELS_UP + 1]


def _base_of(feature: Path, root: Path, steps: str) -> Path | None:
    for folder in feature.parents:
        if folder.is_relative_to(root) and (folder / steps).is_dir():
            return folder
    return None


def _read_settings(root: Path) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for file in (root / name for name in reversed(SETTINGS_FILES) if (root / name).is_file()):
        try:
            settings |= read_configuration(str(file))
        except (configparser.Error, ConfigError, ValueError) as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{file}: it cannot be read ({reason}). Correct it, and save it as UTF-8.") from error
        _check_patterns(file, settings)
    return settings


def _check_patterns(file: Path, settings: dict[str, Any]) -> None:
    patterns = {name: settings.get(name) or "" for name in ("include_re", "exclude_re")}
    patterns["name"] = "|".join(settings.get("name") or ())
    for name, pattern in patterns.items():
        try:
            re.compile(pattern)
        except (re.error, TypeError, OverflowError) as error:
            raise InputError(f"{file}: its `{name}` is no regular expression ({error}). Correct it.") from error


def _features_in(place: Path) -> list[Path]:
    files = [place / file for file in list_project(place).files] if place.is_dir() else [place]
    found = [file for file in files if file.suffix == ".feature" and file.is_file()]
    return sorted(found, key=lambda file: (file.parent.parts, file.name))


def _is_wanted(file: Path, root: Path, settings: dict[str, Any]) -> bool:
    name = file.as_posix().removeprefix(f"{root.as_posix()}/")
    include = settings.get("include_re")
    if include and not re.search(include, name):
        return False
    exclude = settings.get("exclude_re")
    return not (exclude and re.search(exclude, name))


def _staged(name: str, settings: dict[str, Any]) -> str:
    return f"{settings['stage']}_{name}" if settings.get("stage") else name
