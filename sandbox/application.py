"""An application's folder: its files, its entry page and a hash of it all."""

import hashlib
import os
from pathlib import Path, PurePosixPath

from scoring.inventory import Application
from scoring.values import digest

PAGE_SUFFIXES = (".html", ".htm")


def files_of(folder: Path) -> list[str]:
    """Relative paths with forward slashes, sorted."""
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name != ".git"]
        found += [path for name in names if (path := Path(parent, name)).is_file()]
    return sorted(path.relative_to(folder).as_posix() for path in found)


def read_application(folder: Path) -> Application | None:
    """None if there is no page. The entry is the shallowest `index.html`, or else the shallowest page."""
    files = files_of(folder)
    pages = [PurePosixPath(file) for file in files if file.lower().endswith(PAGE_SUFFIXES)]
    if not pages:
        return None
    entry_page = min(pages, key=lambda page: (page.name != "index.html", len(page.parts)))
    contents = [(os.fsencode(file).hex(), hashlib.sha256((folder / file).read_bytes()).hexdigest()) for file in files]
    return Application(folder=str(folder.resolve()), entry_page=str(entry_page), digest=digest(contents))
