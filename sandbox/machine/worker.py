"""This is the coordinator's end of a worker, a process tree that one command starts and that answers messages."""

import json
import math
import secrets
import shutil
import sys
import tempfile
from pathlib import Path

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from sandbox.machine.bridge import Bridge
from sandbox.machine.confinement import SANDBOX, WORKSPACE, Confinement
from sandbox.machine.descendants import Descendants
from sandbox.machine.environment import worker_environment
from sandbox.machine.host import Host
from sandbox.protocol import Chrome, Report, Setup, encode, env_error
from sandbox.system.crashes import how_it_ended

LARGEST_REPORT = 256 * 2**20
SECONDS_BETWEEN_MEMORY_CHECKS = 1
# The first two cover a timeout, and a line that is no report.
SIGNS_OF_A_LOST_WORKER = (
    OSError,
    ValueError,
    anyio.BrokenResourceError,
    anyio.IncompleteRead,
    anyio.DelimiterNotFound,
)


class Worker:
    """Starts when it is first asked, and again after it was lost."""

    def __init__(self, chrome: Chrome, confinement: Confinement | None, most_megabytes: int, host: Host | None) -> None:
        self._chrome = chrome
        self._confinement = confinement
        self._most_megabytes = most_megabytes
        self._host = host
        self._process: Process | None = None

    async def ask(self, message: object, *, patience: float) -> Report:
        """A worker that dies, stays silent or grows too large gives an `env_error`, never an exception."""
        try:
            with anyio.fail_after(patience):
                process = self._process or await self._start()
                assert process.stdin
                await process.stdin.send(encode(message))
                report = await self._report(self._megabytes_for(message))
        except SIGNS_OF_A_LOST_WORKER as error:
            report = env_error("runner", f"The worker was lost ({type(error).__name__}). {await self._ending(error)}")
            await self.stop()
        if self._process and self._host and not self._confinement:
            self._descendants.look()  # so that its server can be ended even if the worker dies
        return report

    async def stop(self) -> None:
        process = self._process
        self._process = None
        if process is None:
            return
        with anyio.CancelScope(shield=True):
            self._descendants.end()
            await process.aclose()
            self._errors.close()
            if not self._confinement:
                shutil.rmtree(self._folder, ignore_errors=True)

    async def _ending(self, error: Exception) -> str:
        if self._process is None:  # it could not be started
            return str(error)
        with anyio.move_on_after(1):  # its output closes a moment before it has said all and ended
            await self._process.wait()
        self._errors.seek(0)
        return how_it_ended(self._process.returncode, self._errors.read())

    def _megabytes_for(self, message: object) -> float:
        """The limit is for a test. A bundler may need far more."""
        is_a_build = isinstance(message, dict) and "build" in message
        return math.inf if is_a_build else self._most_megabytes

    async def _report(self, most_megabytes: float) -> Report:
        while True:
            with anyio.move_on_after(SECONDS_BETWEEN_MEMORY_CHECKS):
                report: Report = json.loads(await self._reports.receive_until(b"\n", LARGEST_REPORT))
                return report
            if self._descendants.megabytes() > most_megabytes:
                await self.stop()
                return env_error("out_of_memory", f"The test and its browser took over {self._most_megabytes} MB.")

    async def _start(self) -> Process:
        # The worker makes it, so that nothing is left if we are killed now. A socket's path in it must be short.
        parent = WORKSPACE if self._confinement else tempfile.gettempdir()
        self._folder = str(Path(parent, f"e2e{secrets.token_hex(4)}"))
        ports = self._confinement.bridged_ports if self._confinement else ()
        bridge = [Bridge().workers_end] if ports else []
        descriptors = [end.fileno() for end in bridge]
        setup = Setup(
            chrome=self._chrome,
            hosting=self._host.hosting if self._host else None,
            folder=self._folder,
            ports=list(ports),
            bridge=descriptors[0] if descriptors else None,
        )
        prefix = self._confinement.prefix() if self._confinement else []
        python = self._host.interpreter.program if self._host else sys.executable
        host_variables = self._host.environment if self._host else {}
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the worker
        try:
            with anyio.CancelScope(shield=True):
                process = await anyio.open_process(
                    [*prefix, python, SANDBOX / "worker/launch.py", "loop", json.dumps(setup)],
                    stderr=self._errors,
                    env=worker_environment(self._folder, self._chrome) | host_variables,
                    start_new_session=True,
                    pass_fds=descriptors,
                )
                self._process = process
                self._descendants = Descendants(process.pid)
        finally:
            for end in bridge:
                end.close()
        assert process.stdout
        self._reports = BufferedByteReceiveStream(process.stdout)
        return process
