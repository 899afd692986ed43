"""Runs the servers of a project whose runner keeps a session, and gives them the data that its set-ups have made.

Such servers are slow to start, and the runner would start them only once. So each stays up until a job may have
changed its data. Servers that the user's flags name take the place of the configuration's.
"""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from ..browser.writes import ANY_PORT
from ..protocol import Chrome, Hosting, Report
from ..runners import executor_named
from ..system.copies import Contents
from .application import ApplicationError, Renewal
from .configured_service import ConfiguredService
from .scrubbing import scrubbed
from .server import SECONDS_UNDER_A_MUTANT, Server
from .service import Service


class ConfiguredServers(Server):
    def __init__(self, hosting: Hosting, chrome: Chrome, folder: Path, after_fork: Callable[[], None]) -> None:
        super().__init__(hosting, folder, after_fork)
        assert hosting["session"]
        own_folder = folder / "session"
        own_folder.mkdir()
        self.session = executor_named(hosting["session"]).session(self.hosting, chrome, own_folder)
        self.set_ups: list[str] = []
        """The servers' data is as these have left it."""
        self.restores_set_ups = hosting["postgres"] is None
        """Servers start anew on the files that the set-ups have left. Otherwise those have to run again."""
        self._restored: set[Service] = set()
        """Whatever the set-ups had left in the memory of these is gone."""
        self._configured: list[ConfiguredService] | None = None
        self._written: set[Service] = set()
        self._built: dict[str | None, Contents] = {}
        self._made_at_start: dict[Service, Contents] = {}
        self._files_when_set_up: Contents = {}
        if self._app:
            self._app.serves_pages = True

    @property
    def _services(self) -> list[Service]:
        return [*reversed(super()._services), *(self._configured or ())]

    @property
    def has_restored_set_ups(self) -> bool:
        return bool(self._restored)

    def forget_set_ups(self) -> None:
        """The next renewal gives the servers the data that they had before any."""
        self.set_ups = []
        self._written |= self._restored
        self._restored.clear()

    def copy_of(self, folder: str) -> Path:
        copy = super().copy_of(folder)
        if self._configured is None:
            servers = self.session.open(copy)
            self._configured = []
            if self._app is None:
                logs = (self._folder / f"server{number}.log" for number in range(len(servers)))
                self._configured = list(map(ConfiguredService, servers, logs))
        return copy

    @property
    def lacks_first_data(self) -> bool:
        return super().lacks_first_data or (self._source is not None and self._source not in self._built)

    def make_first_data(self, folder: str) -> None:
        if super().lacks_first_data:
            super().make_first_data(folder)
        self.copy_of(folder)
        self.session.build()
        for service in self._configured or ():
            service.build()
        self._built[folder] = self._copy.save("built")

    def note_writes(self, ports: Collection[int]) -> None:
        """One server may pass a change on to another. We assume that none passes one to the server of the pages."""
        own_ports = dict(self.forwarded)
        written = {own_ports.get(port, port) for port in ports}
        for service in self._services:
            if written and (not service.serves_pages or written & {service.port, ANY_PORT}):
                self._written.add(service)

    def note_set_up(self, name: str, seconds: float) -> None:
        self.set_ups.append(name)
        self._files_when_set_up = self._files_when_ready = self._copy.save(f"set-up {len(self.set_ups)}")
        if not self.restores_set_ups:
            self.start_seconds += seconds

    def renew(self, folder: str, renewal: Renewal) -> bool:
        self.copy_of(folder)
        if renewal is Renewal.COLD:
            self.stop()
        ours = [service for service in self._services if service.command]
        is_up = all(service.is_ours_and_up for service in ours)
        if self._written and is_up and renewal is Renewal.FILES and not (self._database or self._reset):
            self._copy.restore(self._files_when_ready)
            return True
        if self._reset is None or not is_up:
            for service in self._written:
                service.stop()
        stopped = [service for service in ours if not service.is_ours_and_up]
        if stopped or not ours:
            self._start_again(stopped)
        else:
            self._copy.restore(self._files_when_ready)
        if self._reset:
            self._run_reset(self._reset, is_cold=True)
            self._lose_what_set_ups_left(self._services)
        self._written.clear()
        return False

    def stop(self) -> None:
        super().stop()
        self.set_ups = []
        self._restored.clear()

    def stop_for_a_new_order(self, readers: Callable[[], list[int]]) -> None:
        process_ids = readers()
        for service in self._services:
            if service.command and any(map(service.command.has_started, process_ids)):
                service.stop()
        if readers():  # one has left its server's group
            super().stop()

    def try_session(self) -> Report:
        notice = self.session.warm_up()
        return {"notice": notice} if notice else {}

    def without_secrets(self, report: Report) -> Report:
        return scrubbed(super().without_secrets(report), self.session.secrets)

    def close(self) -> None:
        self.session.stop()
        super().close()

    def _lose_what_set_ups_left(self, services: list[Service]) -> None:
        if not self.restores_set_ups:
            self.set_ups = []
        elif self.set_ups:
            self._restored.update(services)

    def _start_again(self, stopped: list[Service]) -> None:
        began = time.monotonic()
        if stopped:
            self._lose_what_set_ups_left(stopped)
            self.renew_database()
        self._copy.restore(self._files_when_set_up if self.set_ups else self._first_files(stopped))
        for service in stopped:
            self._start_one(service)
        if self._app and self._app.command is None:
            self._app.wait_until_ready(self.hosting["ready"])
        if not self.is_mutated:
            self.start_seconds = time.monotonic() - began
        self._files_when_ready = self._copy.save(f"ready {len(self.set_ups)}")  # a later set-up's files refer to it

    def _first_files(self, stopped: list[Service]) -> Contents:
        """A server that stays up keeps the files that it wrote as it started."""
        files = dict(self._built[self._source])
        for service in self._services:
            if service not in stopped:
                files |= self._made_at_start.get(service, {})
        return files

    def _start_one(self, service: Service) -> None:
        before = self._copy.contents
        service.start(self._copy.path, None)
        ready = self.hosting["ready"] if service is self._app else None
        if self.is_mutated:
            with suppress(ApplicationError):
                service.wait_until_ready(ready, SECONDS_UNDER_A_MUTANT + 5 * self.start_seconds)
        else:
            service.wait_until_ready(ready)
        if not self.set_ups:
            after = self._copy.save(f"server {self._services.index(service)}")
            self._made_at_start[service] = {path: entry for path, entry in after.items() if before.get(path) != entry}
