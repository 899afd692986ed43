"""Lets a worker import a project's libraries once, so that the jobs and servers which it forks need not.

The forked processes note what they import. None of the project's own code is ever imported by the worker.
"""

import importlib
import inspect
import json
import os
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from pathlib import Path

from ..protocol import Libraries

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
# Importing one of these has an effect of its own, or is meant to come before all other imports.
NEVER_PRELOADED = ("eventlet", "gevent", "antigravity", "this")


class ImportNotes:
    """This file gets a line for each import, since a server is killed without notice and may import in a child."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._is_library: dict[str, bool] = {}
        self._variables: dict[str, str] = {}

    def start(self) -> None:
        """Call it in the forked process."""
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> None:
        if sys.meta_path[0] is not self:  # pytest puts a finder ahead, which takes the imports of its plugins
            sys.meta_path.remove(self)
            sys.meta_path.insert(0, self)
        package = name.partition(".")[0]
        if package not in self._is_library:
            is_library = self._origin_is_a_library(package)
            if is_library is None:
                return
            self._is_library[package] = is_library
        changed = {}
        if name == package:  # a library may read a variable as it is imported
            changed = dict(os.environ.items() - self._variables.items())
            self._variables |= changed
        with suppress(OSError), self._file.open("a") as file:
            file.write(json.dumps([name, self._is_library[package], changed]) + "\n")

    def _origin_is_a_library(self, package: str) -> bool | None:
        """Returns None if there is no such package."""
        spec = getattr(sys.modules.get(package), "__spec__", None)
        for finder in sys.meta_path:
            if spec is None and not isinstance(finder, ImportNotes) and hasattr(finder, "find_spec"):
                spec = finder.find_spec(package, None)
        return _is_a_library(spec) if spec else None

    def take(self) -> Libraries:
        """Returns what has been noted since the last call."""
        found = Libraries(modules=[], own_packages=[], variables={})
        if self._file.exists():
            lines = self._file.read_text().split("\n")[:-1]
            self._file.unlink()
            for name, is_library, variables in map(json.loads, lines):
                if is_library:
                    found["modules"].append(name)
                elif "." not in name:
                    found["own_packages"].append(name)
                found["variables"] |= variables
        return found


def _is_a_library(spec: ModuleSpec) -> bool:
    if spec.origin in ("built-in", "frozen"):
        return True
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
    return bool(LIBRARY_FOLDERS.intersection(place.parts)) or place.is_relative_to(STANDARD_LIBRARY)


class ProjectImportError(BaseException):
    """A library has asked for the project's own code. No `except Exception` of that library's may catch this."""


class ProjectGuard:
    def __init__(self, own_packages: Collection[str]) -> None:
        self._own_packages = own_packages

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._own_packages:
            raise ProjectImportError(name)


def preload(libraries: Libraries, folder: Path) -> None:
    """Imports them in that folder. One that needs the project's code or settings is left to each process."""
    packages = {name.partition(".")[0] for name in libraries["modules"]}
    if packages.intersection(NEVER_PRELOADED):
        return
    with _as_in_the_project(libraries, folder):
        for name in libraries["modules"]:
            if not name.endswith(".__main__") and name.partition(".")[0] not in libraries["own_packages"]:
                with suppress(BaseException):
                    importlib.import_module(name)
        # Assertion libraries call `inspect.stack`, which first finds the real path of every module, once a process.
        with suppress(BaseException):
            inspect.getmodule(sys._getframe(), "<no such file>")


@contextmanager
def _as_in_the_project(libraries: Libraries, folder: Path) -> Iterator[None]:
    guard = ProjectGuard(libraries["own_packages"])
    variables = dict(os.environ)
    earlier_folder = Path.cwd()
    sys.meta_path.insert(0, guard)
    # Each job has its own home, which is gone by now.
    os.environ.update(libraries["variables"] | {"HOME": variables["HOME"], "TMPDIR": variables["TMPDIR"]})
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(earlier_folder)
        for name in libraries["variables"].keys() - variables.keys():
            os.environ.pop(name, None)
        os.environ.update(variables)
        sys.meta_path.remove(guard)
