"""Gives a worker's database its first data before each job, in one of two ways.

For a new server, the cluster's files are put back. That also undoes new tables, roles and databases.
For a server that stays up, only the rows are put back, so that its pool of connections stays open.
"""

import os
import shlex
import shutil
from pathlib import Path

from ...protocol import Postgres
from ...system.copies import Copy
from ..application import ApplicationError
from ..commands import Command
from .cluster import DATABASE, PostgresCluster

# The coordinator gives up on a worker that has been silent for two minutes longer than its job may take.
FIRST_DATA_SECONDS = 100
# A client heeds these before PGHOST.
OVERRIDING_VARIABLES = ("PGSERVICE", "PGHOSTADDR")
HERE = Path(__file__).parent
STRICT_PSQL = ("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")


class Database:
    def __init__(self, postgres: Postgres, worker_folder: Path) -> None:
        """Also takes from this process the variables that would lead a client to another database."""
        self.cluster = PostgresCluster(postgres["programs"], worker_folder)
        for name in OVERRIDING_VARIABLES:
            os.environ.pop(name, None)
        self._postgres = postgres
        self._log = worker_folder / "first-data.log"
        self._files: Copy | None = None
        self._rows = worker_folder / "rows.sql"
        self._schema_of_rows: str | None = None

    def filled_in(self, text: str) -> str:
        """`{database}` is the whole URL, or what follows a scheme of the user's, as in `postgres://{database}`."""
        address = self.cluster.url.partition("://")[2]
        return text.replace("://{database}", f"://{address}").replace("{database}", self.cluster.url)

    def with_own_variables(self, variables: dict[str, str]) -> dict[str, str]:
        """Ours replace those that would lead to another database."""
        leading_here = {name: value for name, value in variables.items() if "{database}" in value}
        others = {name: value for name, value in variables.items() if name not in OVERRIDING_VARIABLES}
        return others | self.cluster.variables | leading_here

    @property
    def has_first_data(self) -> bool:
        return self._files is not None

    def make_first_data(self, project: Path) -> None:
        """The user's file or command is taken from that copy of the project. Raises ApplicationError."""
        first = self.cluster.folder / "first"
        shutil.rmtree(first, ignore_errors=True)
        try:
            self.cluster.create(first)
            self._fill(project)
        finally:
            self.cluster.stop(keeps_data=True)
        self._files = Copy(str(first), self.cluster.folder)

    def restart(self) -> None:
        """Starts it anew on its first data. Raises ApplicationError."""
        assert self._files
        self._schema_of_rows = None
        self.cluster.stop()
        self._files.restore(self._files.original)
        self.cluster.start(self._files.path)

    def save_rows(self) -> None:
        """Keeps the rows as they are now, for `restore_rows`, unless the database has data that is not in rows."""
        schema = self._schema()
        options = ("--data-only", "--no-sync", "--lock-wait-timeout=200", f"--file={self._rows}")
        if schema and self.cluster.client("pg_dump", *options).returncode == 0:
            self._schema_of_rows = schema

    def restore_rows(self) -> bool:
        """Returns False if that would not undo all that has happened since, or if a transaction is in the way."""
        if self._schema_of_rows is None or self._schema() != self._schema_of_rows:
            return False
        files = (f"--file={HERE / 'empty_tables.sql'}", f"--file={self._rows}")
        return self.cluster.client("psql", *STRICT_PSQL, "--single-transaction", *files).returncode == 0

    def _schema(self) -> str:
        asked = self.cluster.client("psql", *STRICT_PSQL, "--tuples-only", f"--file={HERE / 'schema.sql'}")
        return asked.stdout.decode().strip()

    def _fill(self, project: Path) -> None:
        dump = self._postgres["dump"]
        text = self._postgres["command"]
        cure = "Mend the command"
        if dump:
            text = self._command_to_load(dump)
            cure = "Make the dump with --no-owner --no-acl, and by a pg_dump no newer than this PostgreSQL"
        if text is None:
            return
        empty = self._schema()
        command = Command("--postgres", self.filled_in(text), self._log)
        try:
            if not command.run(project, FIRST_DATA_SECONDS):
                raise ApplicationError(f"--postgres failed or hung: {command.last_output}. {cure}.")
        finally:
            command.stop()
        if self._schema() == empty:
            raise ApplicationError(
                "--postgres made no table in the worker's database. If none is needed, give it `empty`. "
                "Else have it read DATABASE_URL, or name its variable: --env 'NAME={database}'."
            )

    def _command_to_load(self, dump: str) -> str:
        words = ["pg_restore", "--exit-on-error", "--no-owner", "--no-acl", f"./{dump}"]
        if dump.endswith(".sql"):
            words = ["psql", *STRICT_PSQL, f"--output={os.devnull}", f"--file={dump}"]
        program = str(Path(self._postgres["programs"], words[0]))
        return shlex.join([program, f"--dbname={DATABASE}", *words[1:]])
