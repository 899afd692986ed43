"""Keeps a worker's private copies of applications. One serves job after job, until a test changes it."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import mkdtemp

from ..protocol import FileReplacement, Hosting

# Several tests are under way at once, so a worker goes back and forth among a few projects.
MOST_COPIES = 4

Signature = list[tuple[str, int, int]]


class Copies:
    def __init__(self, folder: Path, hosting: Hosting | None) -> None:
        self._folder = folder
        self._linked = hosting["linked"] if hosting else []
        self._left_out = hosting["left_out"] if hosting else []
        self._copies: dict[str, tuple[Path, Signature]] = {}

    def pristine(self, source: str, replacements: Iterable[FileReplacement] = ()) -> Path:
        """Raises OSError if the application cannot be copied, or is no longer the one that was instrumented."""
        if source in self._copies:
            copy, signature = self._copies[source]
            if _signature(copy) != signature:
                self._discard(source)
        if source in self._copies:
            copy, signature = self._copies.pop(source)
        else:
            copy, signature = self._copy(source)
        self._copies[source] = copy, signature  # it is now the last in line to be discarded
        if len(self._copies) > MOST_COPIES:
            self._discard(next(iter(self._copies)))
        for replacement in replacements:
            if hashlib.sha256((copy / replacement["path"]).read_bytes()).hexdigest() != replacement["sha256"]:
                raise OSError(f"{replacement['path']} changed during the run")
        return copy

    def _copy(self, source: str) -> tuple[Path, Signature]:
        copy = Path(mkdtemp(dir=self._folder, prefix="app"))
        copy_application(source, copy, linked=self._linked, left_out=self._left_out)
        return copy, _signature(copy)

    def _discard(self, source: str) -> None:
        shutil.rmtree(self._copies.pop(source)[0], ignore_errors=True)


def copy_application(
    source: str, copy: Path, *, linked: list[str], left_out: list[str], keeps_git_files: bool = False
) -> None:
    """The paths are relative. Those in `linked` become links to the originals.

    In a worktree, `.git` is a file. It is part of the application's hash, but would lead a test to the real repository.
    """
    skipped = {Path(source, path) for path in (*linked, *left_out)}

    def is_skipped(path: Path) -> bool:
        if path.name == ".git":
            return path.is_dir() or not keeps_git_files
        return path in skipped

    shutil.copytree(
        source,
        copy,
        ignore=lambda folder, names: [name for name in names if is_skipped(Path(folder, name))],
        copy_function=_copy_file,
        ignore_dangling_symlinks=True,
        dirs_exist_ok=True,
    )
    for folder, _, _ in os.walk(copy):
        Path(folder).chmod(0o700)  # the original may be read-only
    for path in linked:
        (copy / path).symlink_to(Path(source, path))


def _copy_file(source: str, copy: str) -> None:
    """The copy is writable, and still a program if it was one. A socket or a pipe is left out."""
    if Path(source).is_file():
        shutil.copyfile(source, copy)
        Path(copy).chmod(Path(source).stat().st_mode & 0o777 | 0o600)


def _signature(folder: Path) -> Signature:
    paths = sorted(Path(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files)
    found = [(path, path.lstat()) for path in paths]
    return [(str(path), status.st_size, status.st_ctime_ns) for path, status in found]
