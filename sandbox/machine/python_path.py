"""Works out a suite's `PYTHONPATH`, which must lead into a worker's copy wherever it leads into the project."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from sandbox.machine.confinement import SANDBOX
from sandbox.system.hiding import OUR_PACKAGES


def python_path(variables: Mapping[str, str], project: Path) -> list[Path]:
    """Entries within the project are relative to it, and all others are absolute.

    A value that the user set for the suite is read from the project's folder, where Behave runs. Failing that, our
    own is read from the working folder.
    """
    if "PYTHONPATH" in variables:
        value = variables["PYTHONPATH"]
        start = project
    else:
        value = os.environ.get("PYTHONPATH", "")
        start = Path.cwd()
    if not value:
        return []
    entries = []
    for entry in value.split(os.pathsep):
        path = (start / entry).resolve()
        if path.is_relative_to(project.resolve()):
            path = path.relative_to(project.resolve())
        entries.append(path)
    return entries


def hiding_path(files: Iterable[str]) -> list[Path]:
    """Returns the entry that hides our packages from a project's server too, if the project uses one of their names."""
    for file in files:
        if file.endswith(".py") and set(file.removesuffix(".py").split("/")) & set(OUR_PACKAGES):
            return [SANDBOX / "system/startup"]
    return []


def joined(entries: list[Path]) -> str:
    return os.pathsep.join(map(str, entries))
