"""Starts a worker's keeper of Playwright, and connects a job to it in place of a Node.js process of its own."""

import asyncio
import multiprocessing
import os
import socket
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from ...system.network import free_port
from ...system.processes import end_group
from .keeper import framed, keep

SOCKET = "socket"


class KeptPlaywright(NamedTuple):
    folder: Path
    """The keeper listens in it."""
    port: int
    """Its Chrome listens for DevTools here."""


class WarmPlaywright:
    def __init__(self, folder: Path, after_fork: Callable[[], None]) -> None:
        self._folder = folder
        self._after_fork = after_fork
        self._running: tuple[BaseProcess, KeptPlaywright] | None = None

    def started(self) -> KeptPlaywright:
        if self._running is None or not self._running[0].is_alive():
            self.stop()
            self._running = self._start()
        return self._running[1]

    def stop(self) -> None:
        if self._running:
            keeper, _ = self._running
            self._running = None
            assert keeper.pid
            end_group(keeper.pid)
            keeper.kill()
            keeper.join()

    def _start(self) -> tuple[BaseProcess, KeptPlaywright]:
        folder = Path(mkdtemp(dir=self._folder, prefix=""))

        def in_child() -> None:
            os.setpgid(0, 0)
            self._after_fork()
            keep(listener, folder)

        with socket.create_server(str(folder / SOCKET), family=socket.AF_UNIX) as listener:
            keeper = multiprocessing.get_context("fork").Process(target=in_child)
            keeper.start()
        return keeper, KeptPlaywright(folder, free_port())


class KeptProcess:
    """Stands for what `asyncio.create_subprocess_exec` gives Playwright."""

    returncode = None

    def __init__(self, stdout: asyncio.StreamReader, stdin: asyncio.StreamWriter) -> None:
        self.stdout = stdout
        self.stdin = stdin

    @classmethod
    async def connect(cls, kept: KeptPlaywright, command: Sequence[object], variables: dict[str, str]) -> "KeptProcess":
        process = cls(*await asyncio.open_unix_connection(kept.folder / SOCKET))
        process.stdin.write(framed({"command": list(map(str, command)), "variables": variables}))
        return process

    def send_signal(self, number: int) -> None:
        self.stdin.write(framed({"signal": number}))

    async def communicate(self) -> tuple[bytes, bytes]:
        return b"", b""

    async def wait(self) -> int:
        return 0
