"""Finds a Django site by its `manage.py`."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from e2eval.project.servers.files import ApplicationFiles
from e2eval.project.servers.server import FoundServer


def django_servers(files: ApplicationFiles) -> Iterator[FoundServer]:
    for file in files.named("manage.py"):
        if "django" not in files.text(file).lower():  # Flask projects have such files too
            continue
        command = "python manage.py runserver --noreload 127.0.0.1:{port}"
        if settings_mention(files, "DATABASES") and not _has_a_database_file(files, file.parent):
            command = f"python manage.py migrate --run-syncdb && {command}"
        yield FoundServer(command, file, 8000).started_in(file.parent)


def settings_mention(files: ApplicationFiles, word: str) -> bool:
    return any(word in files.text(path) for path in files.paths if "settings" in str(path) and path.suffix == ".py")


def _has_a_database_file(files: ApplicationFiles, folder: PurePosixPath) -> bool:
    return any(path.suffix in (".sqlite3", ".sqlite", ".db") and path.is_relative_to(folder) for path in files.paths)
