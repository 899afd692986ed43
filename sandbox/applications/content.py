"""Says what an application of each kind consists of on disk."""

from pathlib import Path

from sandbox.applications.files import digest_of_files, files_of
from sandbox.applications.project import ProjectFiles, list_project
from scoring.model.applications import Application


def files_in(application: Application, output: Path | None = None) -> ProjectFiles:
    """Static files are all served. A project also holds packages, caches and runs, which are not its own."""
    folder = Path(application.folder)
    if application.is_served:
        return list_project(folder, output)
    return ProjectFiles(files=files_of(folder), left_out=[], linked=[])


def application_in(folder: Path, application: Application, output: Path | None = None) -> Application:
    """Returns the application as that folder holds it now. `output` is a run's folder that may lie within it."""
    moved = application.model_copy(update={"folder": str(folder)})
    if not application.kind.runs_from_its_folder:
        return moved
    return moved.model_copy(update={"digest": digest_of_files(folder, files_in(moved, output).files)})
