"""The coordinator's end of one worker: a process tree that is started by one command and spoken to in messages."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import anyio
import psutil
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from sandbox.bridge import Bridge
from sandbox.confinement import RUNNER, WORKSPACE, Confinement
from sandbox.environment import worker_environment
from sandbox.host import Host
from sandbox.runner.processes import end_group
from sandbox.runner.protocol import Chrome, Report, Setup, encode, env_error

LARGEST_REPORT = 256 * 2**20
SECONDS_BETWEEN_WEIGHINGS = 1


class Worker:
    """Starts when it is first asked, and again after it was lost."""

    def __init__(self, chrome: Chrome, confinement: Confinement | None, most_megabytes: int, host: Host | None) -> None:
        self._chrome, self._confinement, self._most_megabytes = chrome, confinement, most_megabytes
        self._host = host
        self._process: Process | None = None

    async def ask(self, message: object, *, patience: float) -> Report:
        """A worker that dies, stays silent or grows too large gives an `env_error`, never an exception."""
        try:
            with anyio.fail_after(patience):
                process = self._process or await self._start()
                assert process.stdin
                await process.stdin.send(encode(message))
                report = await self._report(process)
        except (OSError, anyio.BrokenResourceError, anyio.IncompleteRead, anyio.DelimiterNotFound) as error:
            report = env_error("runner", f"The worker was lost ({type(error).__name__}).")
            await self.stop()
        return report

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        with anyio.CancelScope(shield=True):
            _end_session(process.pid)
            await process.aclose()
            if not self._confinement:
                shutil.rmtree(self._folder, ignore_errors=True)

    async def _report(self, process: Process) -> Report:
        while True:
            with anyio.move_on_after(SECONDS_BETWEEN_WEIGHINGS):
                report: Report = json.loads(await self._reports.receive_until(b"\n", LARGEST_REPORT))
                return report
            if _megabytes(process.pid) > self._most_megabytes:
                await self.stop()
                return env_error("out_of_memory", f"The test and its browser took over {self._most_megabytes} MB.")

    async def _start(self) -> Process:
        # The worker makes it, so that nothing is left if we are killed now. A socket's path in it must be short.
        self._folder = str(
            Path(WORKSPACE if self._confinement else tempfile.gettempdir(), f"e2e{secrets.token_hex(4)}")
        )
        ports = self._confinement.bridged_ports if self._confinement else ()
        bridge = [Bridge().workers_end] if ports else []
        descriptors = [end.fileno() for end in bridge]
        setup = Setup(
            chrome=self._chrome,
            hosting=self._host.hosting if self._host else None,
            folder=self._folder,
            ports=list(ports),
            bridge=next(iter(descriptors), None),
        )
        prefix = self._confinement.prefix() if self._confinement else []
        python, own = (self._host.interpreter.program, self._host.environment) if self._host else (sys.executable, {})
        try:
            with anyio.CancelScope(shield=True):
                process = self._process = await anyio.open_process(
                    [*prefix, python, RUNNER / "launch.py", "worker", json.dumps(setup)],
                    stderr=subprocess.DEVNULL,
                    env=worker_environment(self._folder, self._chrome) | own,
                    start_new_session=True,
                    pass_fds=descriptors,
                )
        finally:
            for end in bridge:
                end.close()
        assert process.stdout
        self._reports = BufferedByteReceiveStream(process.stdout)
        return process


def _megabytes(root: int) -> float:
    """Of a process tree, less the libraries that its processes share."""
    total = 0
    with suppress(psutil.Error):
        for process in psutil.Process(root).children(recursive=True):
            with suppress(psutil.Error):
                memory = process.memory_info()
                total += memory.rss - getattr(memory, "shared", 0)
    return total / 2**20


def _end_session(leader: int) -> None:
    """A worker's browsers and jobs have process groups of their own, all within its session."""
    end_group(leader)
    if sys.platform != "win32":
        for pid in psutil.pids():
            with suppress(OSError):
                if os.getsid(pid) == leader:
                    end_group(os.getpgid(pid))
