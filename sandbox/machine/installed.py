"""Says what a project's tests need beyond its own files, and checks that another machine has the same."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sandbox.applications.files import digest_of_files
from sandbox.applications.project import list_project
from sandbox.machine.host import Host
from sandbox.machine.interpreter import Python, UnfitInterpreterError, examine
from scoring.model.naming import name_some

# These files say which packages a `node_modules` or a Python environment holds.
PACKAGE_LISTS = ("*/package.json", "@*/*/package.json", "[Ll]ib*/*/site-packages/*.dist-info/METADATA")


class Installed(NamedTuple):
    interpreter: Python | None
    paths: tuple[Path, ...]
    """These only have to be there."""
    packages: dict[Path, str | None]
    outside_files: dict[Path, str | None]
    """Both map paths to hashes. None stands for what is missing, or too large to hash."""


def installed_here(host: Host | None, programs: Iterable[Path], outside_files: Iterable[Path]) -> Installed:
    hashes = {path: _hash_of_files(path) for path in outside_files}
    if host is None:
        return Installed(None, (), {}, hashes)
    linked = [(host.folder / path).resolve() for path in host.hosting["linked"]]
    # Each machine has its own paths to the interpreter's packages.
    not_needed = set(host.interpreter.paths)
    folders = [path for path in host.readable if path.is_dir() and not path.is_relative_to(host.folder)]
    paths = tuple(path for path in (*programs, *folders) if path not in not_needed)
    return Installed(host.interpreter, paths, {folder: _hash_of_packages(folder) for folder in linked}, hashes)


def shortcomings(wanted: Installed) -> Iterator[str]:
    """Says in what this machine differs, each time in words that follow the machine's name."""
    if wanted.interpreter:
        yield from _shortcomings_of_python(wanted.interpreter)
    for path in dict.fromkeys([*wanted.paths, *wanted.packages]):
        if not path.exists():
            yield f"has no {path}"
    for folder, packages in wanted.packages.items():
        if folder.exists() and _hash_of_packages(folder) != packages:
            yield f"has other packages in {folder}"
    for path, content in wanted.outside_files.items():
        if _hash_of_files(path) != content:
            yield f"has another {path}" if path.exists() else f"has no {path}"


def _shortcomings_of_python(wanted: Python) -> Iterator[str]:
    try:
        versions = examine(wanted.program, ()).versions
    except UnfitInterpreterError:
        yield f"has no {wanted.program} that can run the suite"
        return
    differences = [
        f"{name} {versions.get(name, 'missing')} (here {wanted.versions.get(name, 'missing')})"
        for name in sorted(versions | wanted.versions)
        if versions.get(name) != wanted.versions.get(name)
    ]
    if differences:
        yield f"has a {wanted.program} with {name_some(differences)}"


def _hash_of_packages(folder: Path) -> str | None:
    files = {file for pattern in PACKAGE_LISTS for file in folder.glob(pattern) if file.is_file()}
    names = sorted(file.relative_to(folder).as_posix() for file in files)
    with suppress(OSError):
        return digest_of_files(folder, [name for name in names if not name.startswith(".")])  # those are caches
    return None


def _hash_of_files(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_dir():
            return digest_of_files(path, list_project(path).files)
        if path.is_file():
            return digest_of_files(path.parent, [path.name])
    return None
