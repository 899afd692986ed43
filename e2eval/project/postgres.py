"""Works out from `--postgres` which programs run each worker's database, and what gives it its first data."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from e2eval.errors import InputError
from e2eval.settings import Settings
from sandbox.applications.project import ProjectFiles
from sandbox.protocol import Postgres
from scoring.model.applications import ApplicationKind

EMPTY = "empty"
DUMP = re.compile(r"\S+\.(sql|dump)")
PROGRAMS = ("initdb", "postgres", "createdb", "psql", "pg_dump", "pg_restore")
# Debian, Red Hat, Homebrew and Postgres.app keep the server's programs off PATH.
USUAL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


def find_postgres(settings: Settings, folder: Path, project: ProjectFiles) -> Postgres | None:
    """Returns None where the project in that folder asks for no database."""
    given = settings.postgres
    if given is None:
        if any("{database}" in text for text in (*settings.commands, *settings.env)):
            raise InputError("{database} stands for the database that --postgres makes. Add --postgres empty.")
        return None
    if settings.application_kind is ApplicationKind.ALREADY_RUNNING:
        raise InputError("--postgres cannot give a database to a server that is already running. Give --app-command.")
    programs = _programs()
    postgres = Postgres(programs=str(programs), version=_major_version(programs), dump=None, command=None)
    if DUMP.fullmatch(given):
        postgres["dump"] = Path(os.path.relpath(folder / given, folder)).as_posix()
        if postgres["dump"] not in project.files:
            raise InputError(f"--postgres {given}: {folder} has no such file. Put it there, and name it from there.")
    elif given != EMPTY:
        postgres["command"] = given
    return postgres


def _programs() -> Path:
    for folder in _candidates():
        if all((folder / program).is_file() for program in PROGRAMS):
            return folder
    raise InputError(
        "--postgres needs PostgreSQL's server programs. Install them (on Debian: apt-get install postgresql), "
        "or put the folder of initdb on PATH."
    )


def _candidates() -> Iterator[Path]:
    """Gives the folder of the `initdb` on PATH, and then the usual ones, the newest first."""
    on_path = shutil.which("initdb")
    if on_path:
        yield Path(on_path).resolve().parent
    usual = [folder for pattern in USUAL_FOLDERS for folder in Path("/").glob(pattern)]
    for folder in sorted(usual, key=lambda folder: list(map(int, re.findall(r"\d+", str(folder)))), reverse=True):
        yield folder.resolve()


def _major_version(programs: Path) -> str:
    program = programs / "postgres"
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    except OSError:
        said = ""
    version = re.search(r"\d+", said)
    if version is None:
        raise InputError(f"--postgres: {program} does not run. Install it again, or put another initdb on PATH.")
    return version[0]
