"""Refuses a run that was copied or moved along with its project."""

import os
from pathlib import Path

from e2eval.errors import InputError
from e2eval.run.folder import owned
from e2eval.strengthening.starts import OriginalRun


def require_own_project(origin: OriginalRun, *, apply: bool) -> None:
    """Raises InputError if the run was copied or moved along with its project. Its log names the original's files."""
    here = origin.folder.resolve()
    if owned(here).ledger().ran_in == here.as_uri():
        return
    for project_id, application in origin.inventory.applications.items():
        project = Path(application.folder)
        test = next((test for test in origin.inventory.tests if test.project_id == project_id), None)
        landmark = test.file if test and not test.is_record else application.entry_page
        nearest = _nearest_like(project, landmark, here) if landmark else None
        if nearest and nearest != project and (apply or not project.exists()):
            raise InputError(
                f"The run in {origin.folder} was made for {project}, but now lies with {nearest}. "
                "Run it again with --resume on the one that you mean."
            )


def _nearest_like(project: Path, landmark: str, run: Path) -> Path | None:
    """Finds the folder nearest to the run that holds the file `landmark`, as the project does, under the same names."""
    for parent in run.parents:
        for start in range(1, len(project.parts) + 1):
            candidate = parent.joinpath(*project.parts[start:])
            if os.path.isfile(candidate / landmark):  # noqa: PTH113, since a closed folder is no error here
                return candidate.resolve()
    return None
