"""Runs a worker's own server of the user's application, and keeps the copy of the project that it runs in."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from ..protocol import SERVER_START_SECONDS, FileReplacement, Hosting, filled_in
from ..system.copies import Copies
from ..system.network import forward_ports, free_port, status_of
from ..system.orphans import children, end_children
from ..system.processes import OWN_GROUP, end_group
from .application import ApplicationError, WorkerApplication


class Server(WorkerApplication):
    """This is a served application. Without a command, the suite starts the server itself, or it is running already."""

    def __init__(self, hosting: Hosting, folder: Path) -> None:
        """Also gives this process, and all that it starts, the user's variables."""
        expected = hosting["expected_port"]
        has_own_port = "{port}" in (hosting["app_command"] or "")
        self._port = free_port() if has_own_port else expected
        self.forwarded = []
        if has_own_port and expected and self._port:
            self.forwarded.append((expected, self._port))
        fill = partial(filled_in, url=filled_in(hosting["url"] or "", None, self._port), port=self._port)
        self.hosting: Hosting = hosting.copy()
        for name in ("app_command", "reset_command", "url", "ready"):
            self.hosting[name] = fill(hosting[name] or "") or None
        self.hosting["variables"] = {name: fill(value) for name, value in hosting["variables"].items()}
        self._log = folder / "server.log"
        self._copies = Copies(folder, hosting)
        self._process: subprocess.Popen[bytes] | None = None
        self._daemons: set[int] = set()
        os.environ.update(self.hosting["variables"])
        forward_ports(self.forwarded)

    def fresh_copy(self, folder: str, replacements: Iterable[FileReplacement] = ()) -> Path:
        """Without a reset command, only a new server on a new copy has the first data."""
        command = self.hosting["app_command"]
        reset = self.hosting["reset_command"]
        if not (self._process and reset and self._is_listening()):
            self.stop()
            self._copy = self._copies.pristine(folder)
            with self._noting_daemons():
                if command:
                    self._start(command)
                if self.hosting["url"]:
                    self._wait_until_ready(self.hosting["url"])
        if reset:
            with self._noting_daemons():
                self._reset(reset)
        return self._copy

    @property
    def is_lost(self) -> bool:
        return bool(self.hosting["url"]) and not self._is_listening()

    def stop(self) -> None:
        process = self._process
        self._process = None
        others = children() - self._daemons
        self._daemons = set()
        if process:
            end_group(process.pid)
            process.wait()
        end_children(spared=others)
        if process:
            _wait(lambda: not self._is_listening(), 5)

    @contextmanager
    def _noting_daemons(self) -> Iterator[None]:
        """The children that the worker gains meanwhile are the application's. See `sandbox/system/orphans.py`."""
        before = children()
        try:
            yield
        finally:
            self._daemons |= children() - before

    def _start(self, command: str) -> None:
        if self._is_listening():
            raise ApplicationError(
                f"Port {self._port} is in use, so --app-command cannot serve there. "
                "Put {port} in the command, or drop it and use the running server."
            )
        self._process = self._shell(command)

    def _wait_until_ready(self, url: str) -> None:
        ready_url = urljoin(url, self.hosting["ready"] or "")
        process = self._process

        def is_ready() -> bool:
            if process and process.poll():
                raise ApplicationError(
                    f"--app-command ended with status {process.returncode}: {self._last_output()}. Mend the command."
                )
            status = status_of(ready_url)
            return status is not None and (status < 400 or not self.hosting["ready"])

        seconds = SERVER_START_SECONDS if process or self.hosting["ready"] else 5
        if not _wait(is_ready, seconds):
            if process:
                cure = f"--app-command said: {self._last_output()}. Check its port"
            else:
                cure = "Start it, or give --app-command"
            raise ApplicationError(f"The application is not ready at {ready_url}. {cure}.")

    def _reset(self, command: str) -> None:
        process = self._shell(command)
        _wait(lambda: process.poll() is not None, SERVER_START_SECONDS)
        end_group(process.pid)
        if process.wait():
            raise ApplicationError(f"--reset-command failed or hung: {self._last_output()}. Mend the command.")

    def _shell(self, command: str) -> "subprocess.Popen[bytes]":
        self._log.write_bytes(b"")
        with self._log.open("ab") as log:
            return subprocess.Popen(command, shell=True, cwd=self._copy, stdout=log, stderr=log, **OWN_GROUP)

    def _last_output(self) -> str:
        lines = self._log.read_text(errors="replace").strip().splitlines()
        return " / ".join(lines[-2:])[-300:] or "nothing"

    def _is_listening(self) -> bool:
        try:
            socket.create_connection((urlsplit(self.hosting["url"] or "").hostname, self._port or 0), timeout=5).close()
        except OSError:
            return False
        return True


def _wait(is_over: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not is_over():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True
