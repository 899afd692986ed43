"""Makes, starts and stops a throwaway PostgreSQL cluster. Only its password lets anyone in."""

import ctypes
import os
import secrets
import signal
import subprocess
from pathlib import Path

from ...protocol import SERVER_START_SECONDS
from ...system.network import free_port
from ...system.unprivileged import Unprivileged
from ..application import ApplicationError
from ..commands import wait_until

HOST = "127.0.0.1"
USER = "postgres"
DATABASE = "e2eval_test"
SETTINGS = (
    f"listen_addresses={HOST}",
    "unix_socket_directories=",
    # The data need not outlive a crash, and the fewer files are written, the fewer have to be put back.
    "fsync=off",
    "full_page_writes=off",
    "autovacuum=off",
    "max_wal_size=16MB",
    "min_wal_size=2MB",
    "shared_buffers=16MB",
    "dynamic_shared_memory_type=mmap",  # the default would leave files in /dev/shm after a kill
)
# These are lines of `postmaster.pid`, counted from 0.
SHARED_MEMORY_LINE = 6
STATUS_LINE = 7
IPC_RMID = 0


class PostgresCluster:
    """Its methods raise ApplicationError if PostgreSQL fails."""

    def __init__(self, programs: str, worker_folder: Path) -> None:
        self.password = secrets.token_hex(16)
        self.folder = worker_folder / "postgres"
        self.folder.mkdir(mode=0o700)
        self._programs = Path(programs)
        self._port = free_port()
        self._log = worker_folder / "postgres.log"
        self._user = Unprivileged(worker_folder)
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        return f"postgresql://{USER}:{self.password}@{HOST}:{self._port}/{DATABASE}"

    @property
    def variables(self) -> dict[str, str]:
        """Returns the variables by which drivers and frameworks find a database."""
        return {
            "DATABASE_URL": self.url,
            "PGHOST": HOST,
            "PGPORT": str(self._port),
            "PGUSER": USER,
            "PGPASSWORD": self.password,
            "PGDATABASE": DATABASE,
        }

    @property
    def is_up(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def create(self, data: Path) -> None:
        """Makes a cluster with one empty database in that folder, and starts it."""
        password_file = self.folder / "password"
        password_file.write_text(self.password)
        self._user.give(self.folder)
        login = [f"--username={USER}", f"--pwfile={password_file}", "--auth=scram-sha-256"]
        initdb = self._launch("initdb", [*login, "--encoding=UTF8", "--no-sync", "--wal-segsize=1", str(data)])
        if initdb.wait() != 0:
            raise self._failure("initdb")
        self.start(data)
        if self.client("createdb", DATABASE).returncode != 0:
            raise self._failure("createdb")

    def start(self, data: Path) -> None:
        """Returns once it takes connections."""
        self._user.give(data)
        options = [f"--{setting}" for setting in (*SETTINGS, f"port={self._port}")]
        self._process = self._launch("postgres", ["-D", str(data), *options])
        wait_until(lambda: _state_of(data, STATUS_LINE) == ["ready"] or not self.is_up, SERVER_START_SECONDS)
        if _state_of(data, STATUS_LINE) != ["ready"]:
            self.stop()
            raise self._failure("postgres")
        # The segment now goes with the last process that uses it. A killed server would leave it until the next boot.
        for segment in _state_of(data, SHARED_MEMORY_LINE)[1:]:
            ctypes.CDLL(None).shmctl(int(segment), IPC_RMID, None)

    def stop(self, *, keeps_data: bool = False) -> None:
        """Ends it with all its connections."""
        if self._process:
            self._process.send_signal(signal.SIGINT if keeps_data else signal.SIGQUIT)
            self._process.wait()
            self._process = None

    def client(self, program: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        """Runs one of PostgreSQL's clients on the database. None of the user's variables can lead it elsewhere."""
        command = [str(self._programs / program), "--no-password", *arguments]
        variables = _neutral_variables() | self.variables
        with self._log.open("ab") as log:
            return subprocess.run(command, env=variables, stdout=subprocess.PIPE, stderr=log, check=False)

    def _launch(self, program: str, arguments: list[str]) -> subprocess.Popen[bytes]:
        self._log.write_bytes(b"")
        try:
            with self._log.open("ab") as log:
                return subprocess.Popen(
                    [self._programs / program, *arguments],
                    cwd=self.folder,
                    env=_neutral_variables(),
                    stdout=log,
                    stderr=log,
                    preexec_fn=self._user.become,
                )
        except subprocess.SubprocessError as error:
            raise ApplicationError("--postgres: PostgreSQL cannot run as root. Run e2eval as another user.") from error
        except OSError as error:
            raise ApplicationError(f"--postgres: {error}. Install PostgreSQL where every user can run it.") from error

    def _failure(self, program: str) -> ApplicationError:
        lines = [line.strip() for line in self._log.read_text(errors="replace").splitlines() if line.strip()]
        errors = [line for line in lines if "error:" in line or "FATAL:" in line]
        said = " / ".join(errors or lines[-3:]) or "it said nothing"
        return ApplicationError(f"--postgres: {program} failed: {said}. Mend that, or put another initdb on PATH.")


def _neutral_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("PG")}


def _state_of(data: Path, line: int) -> list[str]:
    """Returns the words of that line of the server's lock file, or none if it has not got so far."""
    try:
        return (data / "postmaster.pid").read_text().splitlines()[line].split()
    except (FileNotFoundError, IndexError):
        return []
