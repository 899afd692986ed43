"""Finds a project's root, and the files that pytest would collect there."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from e2eval.runners.pytest.configuration import Configuration, configuration_for
from sandbox.applications.project import list_project

# Where nothing nearer has one of the first, a folder with one of the second will do.
MARKS_A_ROOT = (
    ("e2eval.toml", "pyproject.toml", "setup.py", "manage.py", ".git"),
    ("pytest.ini", "pytest.toml", "tox.ini", "setup.cfg", "requirements.txt"),
)
MOST_LEVELS_UP = 4


@dataclass(frozen=True)
class Layout:
    root: Path
    """`python -m pytest` is run here."""
    modules: dict[Path, Configuration]
    is_a_part: bool
    """The user has named a folder or a file within the project."""


def find_layout(path: Path, arguments: Sequence[str]) -> Layout | None:
    """The path is a project, a folder of its tests, or one module. Returns None if it has no test module."""
    path = path.resolve()
    if not (path.is_dir() or path.suffix == ".py"):
        return None
    root = _root_of(path)
    configuration_of = cache(partial(configuration_for, root=root, arguments=tuple(arguments)))
    if not path.is_dir():
        return Layout(root, {path: configuration_of(path.parent)}, is_a_part=True)
    places = [path]
    if path == root:
        named = [place for word in configuration_of(root).words("testpaths") for place in _places(root, word)]
        places = named or places
    modules = {}
    for place in places:
        files = [place / file for file in list_project(place).files] if place.is_dir() else [place]
        for file in sorted((file for file in files if file.suffix == ".py"), key=lambda file: file.parts):
            if _is_collected(file, place, root, configuration_of(file.parent)):
                modules[file] = configuration_of(file.parent)
    return Layout(root, modules, is_a_part=path != root) if modules else None


def _places(root: Path, pattern: str) -> list[Path]:
    if Path(pattern).is_absolute() or not Path(pattern).parts:
        return [root]
    return [place for place in sorted(root.glob(pattern)) if place.resolve().is_relative_to(root)]


def _root_of(path: Path) -> Path:
    """A folder that holds tests and is no package, or holds only their folder, is a project by itself."""
    folder = path if path.is_dir() else path.parent
    upwards = [folder, *folder.parents][: MOST_LEVELS_UP + 1]
    if (folder / "tests").is_dir() and not (folder / "__init__.py").exists():
        return folder
    for marks in MARKS_A_ROOT:
        for candidate in upwards:
            if any((candidate / name).exists() for name in marks):
                return candidate
    return next((place.parent for place in upwards if place.name in ("tests", "test")), folder)


def _is_collected(file: Path, place: Path, root: Path, configuration: Configuration) -> bool:
    options = configuration.options
    if not any(file.match(pattern) for pattern in configuration.words("python_files")):
        return False
    folders = file.relative_to(place).parent.parts
    if any(fnmatchcase(name, pattern) for name in folders for pattern in configuration.words("norecursedirs")):
        return False
    if any(file.is_relative_to(root / ignored) for ignored in options.ignore):
        return False
    return not any(
        fnmatchcase(str(part), str(root / glob)) for glob in options.ignore_glob for part in (file, *file.parents)
    )
