"""Starts the Playwright worker that stays for many jobs. `hook/warm.cjs` is its other half."""

import subprocess
import time
from pathlib import Path
from typing import TypedDict

from ...protocol import Chrome
from ...system.network import free_port
from ...system.processes import end_group
from .command_line import OWN_PROJECT, CommandLine

SECONDS_TO_START = 60
PAUSE = 0.02


class Group(TypedDict):
    """These tests of one file run one after another, and are all tried again if one fails."""

    project_id: str
    file: str
    ids: list[str]
    retries: int


class WarmOrder(TypedDict):
    folder: str
    variables: dict[str, str]
    groups: list[Group]


class WarmAddress(TypedDict):
    socket: str
    port: int
    """Its Chrome listens for DevTools here."""


class WarmWorker:
    def __init__(self, chrome: Chrome, folder: Path) -> None:
        self.address = WarmAddress(socket=str(folder / "warm.sock"), port=0)
        self.is_allowed = True
        """It is false once the check at a start has failed."""
        self._chrome = chrome
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, command_line: CommandLine) -> bool:
        """Returns whether it is ready for a job."""
        if self._process and self._process.poll() is None:
            return True
        self.stop()
        if not self.is_allowed:
            return False
        yes, no = self._folder / "warm.yes", self._folder / "warm.no"
        socket = self.address["socket"]
        for file in (Path(socket), yes, no):
            file.unlink(missing_ok=True)
        self.address["port"] = free_port()
        self._process = command_line.start(
            "warm", [f"--project={OWN_PROJECT}"], self._chrome, socket=socket, ends_waits=True
        )
        ends_at = time.monotonic() + SECONDS_TO_START
        while not (yes.exists() or no.exists()) and self._process.poll() is None and time.monotonic() < ends_at:
            time.sleep(PAUSE)
        self.is_allowed = yes.exists()
        if not self.is_allowed:
            self.stop()
        return self.is_allowed

    def stop(self) -> None:
        """Its Chrome ends when the pipe to it closes."""
        if self._process:
            end_group(self._process.pid)
            self._process.wait()
            self._process = None
