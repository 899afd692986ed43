"""Lists a user's project folder: what a worker copies of it, what it leaves out, and what it only links to."""

import errno
import os
from pathlib import Path
from typing import NamedTuple

from sandbox.applications.files import MOST_FILES

NOT_NEEDED = {".e2eval", ".git", ".hg", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", "__pycache__"}
MARKS_A_RUN = {"events.sqlite", "run_manifest.json", "sweep.json", "strengthen.json"}
USUAL_BASELINE = "e2eval-baseline.json"
MARKS_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


class ProjectFiles(NamedTuple):
    """Paths are relative, with forward slashes."""

    files: list[str]
    left_out: list[str]
    linked: list[str]
    """These are installed packages, which are large and only read."""


def list_project(root: Path, output: Path | None = None) -> ProjectFiles:
    found = ProjectFiles([], [], [])
    if output:
        output = output.resolve()
        if output.is_relative_to(root):
            found.left_out.append(output.relative_to(root).as_posix())
    for seen, (parent, folders, names) in enumerate(os.walk(root, followlinks=True)):
        here = Path(parent)
        entries = {*folders, *names}
        relative = here.relative_to(root)
        is_installed = here.name == "node_modules" or bool(entries & MARKS_AN_ENVIRONMENT)
        if here != root and (is_installed or here.name in NOT_NEEDED or entries & MARKS_A_RUN or here == output):
            if is_installed:
                found.linked.append(relative.as_posix())
            else:
                found.left_out.append(relative.as_posix())
            folders.clear()
            continue
        for name in names:
            if name == USUAL_BASELINE:
                found.left_out.append((relative / name).as_posix())
            elif (here / name).is_file():
                found.files.append((relative / name).as_posix())
        if len(found.files) + seen > MOST_FILES:
            raise OSError(
                errno.EMFILE, f"It has over {MOST_FILES:,} files and folders, or links in a circle", str(root)
            )
    return ProjectFiles(*map(sorted, found))
