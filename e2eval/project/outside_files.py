"""Hashes the files outside the project that its tests or its server use, so that editing them runs tests again."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from e2eval.settings import Settings
from sandbox.applications.files import digest_of_files
from sandbox.applications.project import list_project
from sandbox.machine.host import Host
from sandbox.machine.python_path import python_path
from scoring.model.values import digest, storable

SCRIPT_SUFFIXES = (".cjs", ".jar", ".js", ".mjs", ".php", ".py", ".rb", ".sh", ".ts")


def outside_files_digest(settings: Settings, host: Host | None) -> str | None:
    """Returns None if the settings name no such file."""
    paths = outside_paths(settings, host)
    if not paths:
        return None
    return digest([(storable(path.name), _content_of(path, settings.output)) for path in paths])


def outside_paths(settings: Settings, host: Host | None) -> list[Path]:
    paths = [path.resolve() for path in settings.allow_read]
    if host:
        named = [path for command in settings.commands for path in _named_in(command)]
        named += python_path(host.hosting["variables"], host.folder)
        paths += [path for path in named if path.is_absolute()]
        paths = [path for path in paths if not path.is_relative_to(host.folder)]
    return paths


def _named_in(command: str) -> Iterator[Path]:
    """Yields the folders that a command names in full, and the folder of each script that it names so."""
    words = []
    with suppress(ValueError):
        words = shlex.split(command)
    shared = (Path("/"), Path(tempfile.gettempdir()), Path.home())  # they hold much else
    for word in words:
        path = Path(word.rpartition("=")[2])
        if path.suffix in SCRIPT_SUFFIXES:
            yield path if path.parent in shared else path.parent
        elif path.is_dir() and path not in shared:
            yield path


def _content_of(path: Path, output: Path) -> str | None:
    """Returns None for what is missing, or too large to hash."""
    with suppress(OSError):
        if path.is_dir():
            return digest_of_files(path, list_project(path, output).files)
        if path.is_file():
            return digest_of_files(path.parent, [path.name])
    return None
