"""A worker's private copies of applications. One serves job after job, until a test changes it."""

import hashlib
import os
import shutil
from pathlib import Path
from tempfile import mkdtemp

from .protocol import Job

# Several tests are under way at once, so a worker goes back and forth among a few projects.
MOST_COPIES = 4

Signature = list[tuple[str, int, int]]


class Copies:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copies: dict[str, tuple[Path, Signature]] = {}

    def pristine(self, job: Job) -> Path:
        """Raises OSError if the application cannot be copied, or is no longer the one that was instrumented."""
        source = job["application"]
        if source in self._copies and _signature(self._copies[source][0]) != self._copies[source][1]:
            self._discard(source)
        kept = self._copies.pop(source) if source in self._copies else self._copy(source)
        copy, _ = self._copies[source] = kept  # last in line to be discarded
        if len(self._copies) > MOST_COPIES:
            self._discard(next(iter(self._copies)))
        for replacement in job["watch"].get("replacements", ()):
            if hashlib.sha256((copy / replacement["path"]).read_bytes()).hexdigest() != replacement["sha256"]:
                raise OSError(f"{replacement['path']} changed during the run")
        return copy

    def _copy(self, source: str) -> tuple[Path, Signature]:
        copy = Path(mkdtemp(dir=self._folder, prefix="app"))
        shutil.copytree(
            source,
            copy,
            ignore=shutil.ignore_patterns(".git"),
            copy_function=shutil.copyfile,
            ignore_dangling_symlinks=True,
            dirs_exist_ok=True,
        )
        for folder, _, _ in os.walk(copy):
            Path(folder).chmod(0o700)  # the original may be read-only
        return copy, _signature(copy)

    def _discard(self, source: str) -> None:
        shutil.rmtree(self._copies.pop(source)[0], ignore_errors=True)


def _signature(folder: Path) -> Signature:
    found = [(path, path.lstat()) for path in sorted(folder.rglob("*"))]
    return [(str(path), status.st_size, status.st_ctime_ns) for path, status in found]
