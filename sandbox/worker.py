"""The coordinator's end of one worker: a process tree that is started by one command and spoken to in messages."""

import json
import os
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

from sandbox.environment import worker_environment
from sandbox.runner.processes import end_group
from sandbox.runner.protocol import Chrome, Report, Setup, encode, env_error

LAUNCH = Path(__file__).with_name("runner") / "launch.py"
LARGEST_REPORT = 256 * 2**20


class Worker:
    """Starts when it is first asked, and again after it was lost."""

    def __init__(self, chrome: Chrome) -> None:
        self._chrome = chrome
        self._process: Process | None = None

    async def ask(self, message: object, *, patience: float) -> Report:
        """A worker that dies or stays silent gives an `env_error`, never an exception."""
        try:
            with anyio.fail_after(patience):
                process = self._process or await self._start()
                assert process.stdin
                await process.stdin.send(encode(message))
                report: Report = json.loads(await self._reports.receive_until(b"\n", LARGEST_REPORT))
                return report
        except (OSError, anyio.BrokenResourceError, anyio.IncompleteRead, anyio.DelimiterNotFound) as error:
            await self.stop()
            return env_error("runner", f"The worker was lost ({type(error).__name__}).")

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        with anyio.CancelScope(shield=True):
            _end_session(process.pid)
            await process.aclose()
            shutil.rmtree(self._folder, ignore_errors=True)

    async def _start(self) -> Process:
        # Chrome puts a socket below this folder, and a socket's path must be short.
        self._folder = tempfile.mkdtemp(prefix="e2e")
        with anyio.CancelScope(shield=True):
            process = self._process = await anyio.open_process(
                [sys.executable, LAUNCH, "worker", json.dumps(Setup(chrome=self._chrome, folder=self._folder))],
                stderr=subprocess.DEVNULL,
                cwd=self._folder,
                env=worker_environment(self._folder, self._chrome),
                start_new_session=True,
            )
        assert process.stdout
        self._reports = BufferedByteReceiveStream(process.stdout)
        return process


def _end_session(leader: int) -> None:
    """A worker's browsers and jobs have process groups of their own, all within its session."""
    end_group(leader)
    if sys.platform != "win32":
        for pid in psutil.pids():
            with suppress(OSError):
                if os.getsid(pid) == leader:
                    end_group(os.getpgid(pid))
