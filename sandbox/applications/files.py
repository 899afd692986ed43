"""Reads an application's folder: its files, its entry page and a hash of it all."""

import errno
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from scoring.model.applications import Application, ApplicationKind
from scoring.model.values import digest, is_storable

PAGE_SUFFIXES = (".html", ".htm")
MOST_FILES = 100_000
MOST_BYTES = 2**30


def files_of(folder: Path) -> list[str]:
    """Returns the sorted relative paths of the folder's files, with forward slashes."""
    found: list[Path] = []
    for folders_seen, (parent, folders, names) in enumerate(os.walk(folder, followlinks=True)):
        folders[:] = [name for name in folders if name != ".git"]
        paths = (Path(parent, name) for name in names)
        found += [path for path in paths if path.is_file()]
        if len(found) + folders_seen > MOST_FILES:
            raise OSError(
                errno.EMFILE, f"It has over {MOST_FILES:,} files and folders, or links in a circle", str(folder)
            )
    return sorted(path.relative_to(folder).as_posix() for path in found)


def linked_from(folder: Path, paths: Iterable[str]) -> set[Path]:
    """Returns the real locations of the paths that links lead out of the folder."""
    resolved = ((folder / path).resolve() for path in paths)
    return {real for real in resolved if not real.is_relative_to(folder)}


def read_application(folder: Path) -> Application | None:
    """Returns None if there is no page. The entry is the shallowest `index.html`, or else the shallowest page."""
    files = files_of(folder)
    pages = [PurePosixPath(file) for file in files if file.lower().endswith(PAGE_SUFFIXES) and is_storable(file)]
    if not pages:
        return None
    entry_page = min(pages, key=lambda page: (page.name != "index.html", len(page.parts)))
    return Application(
        kind=ApplicationKind.STATIC_FILES,
        folder=str(folder.resolve()),
        entry_page=str(entry_page),
        digest=digest_of_files(folder, files),
    )


def digest_of_files(folder: Path, files: list[str]) -> str:
    if sum((folder / file).stat().st_size for file in files) > MOST_BYTES:
        raise OSError(errno.E2BIG, f"It is over {MOST_BYTES // 2**30} GB", str(folder))
    contents = [(os.fsencode(file).hex(), hashlib.sha256((folder / file).read_bytes()).hexdigest()) for file in files]
    return digest(contents)
