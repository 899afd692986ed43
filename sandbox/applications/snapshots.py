"""Copies each application once for each start, so that an edit during a run cannot change its results."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sandbox.applications.content import application_in, files_in
from sandbox.system.copies import copy_application
from scoring.model.applications import Application


def snapshots_in(output: Path) -> Path:
    return output.resolve() / ".e2eval" / "snapshots"


@contextmanager
def snapshots_of(applications: Mapping[str, Application], output: Path) -> Iterator[dict[str, Application]]:
    """Gives the applications as copies, which last as long as the block. The output folder must be locked.

    Each has the hash of its copy, since the original may have changed after it was read.
    """
    folder = snapshots_in(output)
    shutil.rmtree(folder, ignore_errors=True)  # those of a start that was killed
    folder.mkdir(parents=True)
    try:
        yield {
            project_id: _snapshot(application, folder / str(number), output)
            for number, (project_id, application) in enumerate(applications.items())
        }
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def patched_snapshot(application: Application, changed: Mapping[str, Path], output: Path) -> Application:
    """Returns a further copy, with other files in the place of some. It goes with the start's snapshots.

    It keeps the application's hash, as only tests have changed, and a job's key has the hash of its own test's files.
    """
    copy = _snapshot(application, snapshots_in(output) / "patched", output)
    for path, file in changed.items():
        shutil.copyfile(file, Path(copy.folder, path))
    return copy


def _snapshot(application: Application, copy: Path, output: Path) -> Application:
    project = files_in(application, output)
    copy_application(application.folder, copy, linked=project.linked, left_out=project.left_out, keeps_git_files=True)
    return application_in(copy, application)
