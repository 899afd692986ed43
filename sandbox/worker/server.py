"""Runs a worker's own servers of the user's application, in its copy of the project."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import urlsplit

from ..protocol import SERVER_START_SECONDS, Hosting, Report, encode, filled_in
from ..system.copies import Contents, Copy
from ..system.network import forward_ports, free_port
from .application import ApplicationError, Renewal, WorkerApplication
from .commands import Command
from .postgres.database import Database
from .service import Service

SECONDS_UNDER_A_MUTANT = 10


class Server(WorkerApplication):
    """This is a served application. Without a command, the suite starts the server itself, or it is running already.

    With an API server, that one holds the data. The application's own command is then a front end, which stays up.
    """

    def __init__(self, hosting: Hosting, folder: Path, after_fork: Callable[[], None]) -> None:
        """Also gives this process, and all that it starts, the user's variables."""
        expected = hosting["expected_port"]
        has_own_port = "{port}" in (hosting["app_command"] or "")
        port = free_port() if has_own_port else expected
        self.forwarded = []
        if has_own_port and expected and port:
            self.forwarded.append((expected, port))
        url = filled_in(hosting["url"] or "", None, port)
        self._database = Database(hosting["postgres"], folder) if hosting["postgres"] else None

        def fill(text: str) -> str:
            if self._database:
                text = self._database.filled_in(text)
            return filled_in(text, url, port)

        self.hosting: Hosting = hosting.copy()
        for name in ("app_command", "api_command", "reset_command", "url", "ready"):
            self.hosting[name] = fill(hosting[name] or "") or None
        self.hosting["launcher"] = list(map(fill, hosting["launcher"]))
        variables = hosting["variables"]
        if self._database:
            variables = self._database.with_own_variables(variables)
        self.hosting["variables"] = {name: fill(value) for name, value in variables.items()}
        os.environ.update(self.hosting["variables"])
        forward_ports(self.forwarded)

        self._folder = folder
        self._after_fork = after_fork
        self._may_fork = True
        self._app = self._service("--app-command", self.hosting["app_command"], self.hosting["url"], port)
        self._api = self._service("--api-command", self.hosting["api_command"], self.hosting["api_url"], None)
        self._reset: Command | None = None
        if self.hosting["reset_command"]:
            self._reset = Command("--reset-command", self.hosting["reset_command"], folder / "reset.log")
        self._source: str | None = None
        self._copies: dict[str, Copy] = {}
        """There is one of the project as it is, and one of each instrumented copy."""
        self._files_before_start: Contents = {}
        self._files_when_ready: Contents = {}
        self.start_seconds = 0.0

    def _service(self, flag: str, command: str | None, url: str | None, port: int | None) -> Service | None:
        if url is None:
            return None
        log = self._folder / f"{flag.lstrip('-')}.log"
        return Service(Command(flag, command, log) if command else None, url, port or urlsplit(url).port or 80)

    @property
    def _services(self) -> list[Service]:
        return [service for service in (self._app, self._api) if service]

    def copy_of(self, folder: str) -> Path:
        """The copy in use always has one path: a library that was imported ahead, such as gunicorn, remembers it."""
        if folder != self._source:
            self.stop()
            if folder not in self._copies:
                self._copies[folder] = Copy(folder, self._folder, self.hosting["linked"], self.hosting["left_out"])
            if self._source is not None:
                self._copies[self._source].move_to(Path(mkdtemp(dir=self._folder, prefix="app")))
            self._copy = self._copies[folder]
            self._copy.move_to(self._folder / "app_in_use")
            self._source = folder
        return self._copy.path

    def renew(self, folder: str, renewal: Renewal) -> bool:
        self.copy_of(folder)
        is_up = all(service.is_ours_and_up for service in self._services) and bool(self._services)
        may_stay_up = renewal is Renewal.FILES or self._reset is not None
        stays_up = is_up and may_stay_up and (self._database is None or self._database.restore_rows())
        is_kept = stays_up and not self._reset
        if is_kept:
            self._copy.restore(self._files_when_ready)
        elif not stays_up:
            is_cold = renewal is Renewal.COLD
            has_a_front_end = self._app is not None and self._app.is_ours_and_up
            self._restart(is_cold=is_cold, keeps_front_end=has_a_front_end and not is_cold)
            if self._database and may_stay_up and not self.is_mutated:
                self._database.save_rows()
        if self._reset:
            self._run_reset(self._reset, is_cold=renewal is Renewal.COLD)
        return is_kept

    @property
    def lacks_first_data(self) -> bool:
        return self._database is not None and not self._database.has_first_data

    def make_first_data(self, folder: str) -> None:
        assert self._database
        self._database.make_first_data(self.copy_of(folder))

    def renew_database(self) -> None:
        if self._database:
            self._database.restart()

    def without_secrets(self, report: Report) -> Report:
        if self._database:
            report = json.loads(encode(report).replace(self._database.cluster.password.encode(), b"***"))
        return report

    def close(self) -> None:
        self.stop()
        if self._database:
            self._database.cluster.stop()

    def stop_for_a_new_order(self, readers: Callable[[], list[int]]) -> None:
        if self._api:
            self._api.stop()
        if self._api is None or readers():  # a front end that renders on the server
            self.stop()

    @property
    def is_lost(self) -> bool:
        if self._database and not self._database.cluster.is_up:
            return True
        return not all(service.is_listening() for service in self._services)

    @property
    def log(self) -> str:
        commands = [*(service.command for service in self._services), self._reset]
        return "\n".join(f"{command.flag}:\n{command.output}" for command in commands if command and command.output)

    def stop(self) -> None:
        if self._reset:
            self._reset.stop()
        for service in self._services:
            service.stop()

    def _restart(self, *, is_cold: bool, keeps_front_end: bool) -> None:
        if self._may_fork and not is_cold:
            with suppress(ApplicationError):
                self._start(self._after_fork, keeps_front_end=keeps_front_end)
                return
            self._start(None, keeps_front_end=False)
            self._may_fork = False  # it starts from a shell, so the fork was at fault
        else:
            self._start(None, keeps_front_end=keeps_front_end)

    def _start(self, after_fork: Callable[[], None] | None, *, keeps_front_end: bool) -> None:
        if self._api and keeps_front_end:
            self._api.stop()
            self._copy.restore(self._files_before_start)
            self.renew_database()
        else:
            self.stop()
            self._copy.restore(self._copy.original)
            self.renew_database()
            if self._api and self._app:
                self._app.start(self._copy.path, after_fork)
                self._files_before_start = self._copy.save("front end")
        holder_of_data = self._api or self._app
        if holder_of_data is None or self._app is None:
            return
        began = time.monotonic()
        holder_of_data.start(self._copy.path, after_fork)
        if self.is_mutated:
            with suppress(ApplicationError):
                self._app.wait_until_ready(self.hosting["ready"], SECONDS_UNDER_A_MUTANT + 5 * self.start_seconds)
        else:
            self._app.wait_until_ready(self.hosting["ready"])
            self.start_seconds = time.monotonic() - began
        self._files_when_ready = self._copy.save("ready")

    def _run_reset(self, reset: Command, *, is_cold: bool) -> None:
        after_fork = self._after_fork if self._may_fork and not is_cold else None
        if not reset.run(self._copy.path, SERVER_START_SECONDS, after_fork):
            raise ApplicationError(f"--reset-command failed or hung: {reset.last_output}. Mend the command.")
