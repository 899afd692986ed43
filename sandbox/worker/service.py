"""A service is one server of an application: its address, and the command that starts it if we are to."""

import socket
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from ..protocol import SERVER_START_SECONDS
from ..system.network import status_of
from .application import ApplicationError
from .commands import Command, wait_until

SECONDS_FOR_A_RUNNING_SERVER = 5


class Service:
    def __init__(self, command: Command | None, url: str, port: int) -> None:
        self.command = command
        self._url = url
        self.port = port
        self.serves_pages = False
        self._seconds: float = SERVER_START_SECONDS
        self._about_a_port_in_use = "Put {port} in the command, or drop it and use the running server"
        if command and command.flag == "--api-command":
            self._about_a_port_in_use = "Stop what runs there, or run --offline and confined"

    @property
    def is_ours_and_up(self) -> bool:
        return self.command is not None and self.command.is_started and self.is_listening()

    def start(self, folder: Path, after_fork: Callable[[], None] | None) -> None:
        """Returns once the server takes connections. Raises ApplicationError if it never does."""
        if self.command is None:
            return
        if self.is_listening():
            cure = self._about_a_port_in_use
            raise ApplicationError(f"Port {self.port} is in use, so {self.command.flag} cannot serve there. {cure}.")
        self.command.start(folder, after_fork)
        self._wait_for(self.is_listening, self._url, self._seconds)

    def wait_until_ready(self, ready: str | None, seconds: float | None = None) -> None:
        """With no path, any answer at the root will do. Raises ApplicationError if none comes."""
        url = urljoin(self._url, ready or "")

        def is_ready() -> bool:
            status = status_of(url)
            return status is not None and (status < 400 or not ready)

        patience = seconds or self._seconds
        self._wait_for(is_ready, url, patience if self.command or ready else SECONDS_FOR_A_RUNNING_SERVER)

    def stop(self) -> None:
        if self.command:
            was_started = self.command.is_started
            self.command.stop()
            if was_started:
                wait_until(lambda: not self.is_listening(), 5)

    def is_listening(self) -> bool:
        try:
            socket.create_connection((urlsplit(self._url).hostname, self.port), timeout=5).close()
        except OSError:
            return False
        return True

    def _wait_for(self, condition: Callable[[], bool], url: str, seconds: float) -> None:
        command = self.command

        def holds() -> bool:
            if command and command.status:
                raise ApplicationError(
                    f"{command.flag} ended with status {command.status}: {command.last_output}. Mend the command."
                )
            return condition()

        with command.noting_daemons() if command else nullcontext():
            if wait_until(holds, seconds):
                return
        cure = "Start it, or give --app-command"
        if command:
            cure = f"{command.flag} said: {command.last_output}. Check its port"
        raise ApplicationError(f"The application is not ready at {url}. {cure}.")
