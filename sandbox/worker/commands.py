"""Runs one of the user's commands, such as a server. A plain Python command can be forked from the worker."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ..system.orphans import children, end_children
from ..system.processes import OWN_GROUP, end_group
from ..system.python_commands import PythonCommand, extend_python_path, python_command, run_as_main

LONGEST_LOG = 200_000
LAST_LINES = 4


class Command:
    def __init__(self, flag: str, text: str, log: Path, variables: Mapping[str, str] | None = None) -> None:
        """Only a command that a shell runs gets the variables."""
        self.flag = flag
        self._variables = variables
        self._text = text
        self._log = log
        self._process: subprocess.Popen[bytes] | multiprocessing.process.BaseProcess | None = None
        self._daemons: set[int] = set()

    @property
    def is_started(self) -> bool:
        return self._process is not None

    @property
    def status(self) -> int | None:
        """Returns the exit status, or None while the command runs."""
        assert self._process
        if isinstance(self._process, subprocess.Popen):
            return self._process.poll()
        return self._process.exitcode

    def start(self, folder: Path, after_fork: Callable[[], None] | None) -> None:
        """With no `after_fork`, a shell runs the command whatever it is."""
        self._log.write_bytes(b"")
        python = python_command(self._text, folder) if after_fork else None
        with self._log.open("ab") as log, self.noting_daemons():
            if python and after_fork:
                arguments = (python, log.fileno(), after_fork)
                self._process = multiprocessing.get_context("fork").Process(target=_run_forked, args=arguments)
                self._process.start()
            else:
                self._process = subprocess.Popen(
                    self._text, shell=True, cwd=folder, env=self._environment(), stdout=log, stderr=log, **OWN_GROUP
                )

    def _environment(self) -> dict[str, str]:
        """The worker's options for Node.js bring a server its probes, so the command's own are added to them."""
        own = dict(self._variables or {})
        if "NODE_OPTIONS" in own:
            own["NODE_OPTIONS"] += f" {os.environ.get('NODE_OPTIONS', '')}"
        return os.environ | own

    def has_started(self, process_id: int) -> bool:
        """Says whether that process is in the command's group."""
        with suppress(OSError):
            return self._process is not None and os.getpgid(process_id) == self._process.pid
        return False

    def run(self, folder: Path, seconds: float, after_fork: Callable[[], None] | None = None) -> bool:
        """Says whether the command succeeds in time. Its daemons live on until `stop`."""
        with self.noting_daemons():
            self.start(folder, after_fork)
            wait_until(lambda: self.status is not None, seconds)
            has_succeeded = self.status == 0
            self.end()
        return has_succeeded

    @contextmanager
    def noting_daemons(self) -> Iterator[None]:
        """The children that the worker gains meanwhile are the command's. See `sandbox/system/orphans.py`."""
        before = children()
        try:
            yield
        finally:
            self._daemons |= children() - before

    def end(self) -> None:
        """Ends the command's own process group, but not the daemons that it has left."""
        process = self._process
        self._process = None
        if process and process.pid:
            end_group(process.pid)
            self._daemons.discard(process.pid)
            process.kill()
            if isinstance(process, subprocess.Popen):
                process.wait()
            else:
                process.join()

    def stop(self) -> None:
        """Ends all that the command has started."""
        others = children() - self._daemons
        self.end()
        self._daemons = set()
        end_children(spared=others)

    @property
    def output(self) -> str:
        if not self._log.exists():
            return ""
        return self._log.read_bytes()[-LONGEST_LOG:].decode(errors="replace")

    @property
    def last_output(self) -> str:
        """Returns the last lines that say something. The frames of a stack, and npm's own remarks, say little."""
        lines = [line for line in self.output.splitlines() if any(map(str.isalpha, line))]
        telling = [line for line in lines if not line.startswith(("  ", "\t", "npm error", "npm ERR!"))] or lines
        return " / ".join(line.strip()[:300] for line in telling[-LAST_LINES:]) or "nothing"


def _run_forked(command: PythonCommand, log: int, after_fork: Callable[[], None]) -> None:
    os.setpgid(0, 0)
    for descriptor in (1, 2):
        os.dup2(log, descriptor)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    os.chdir(command.folder)
    os.environ.update(command.variables, PWD=str(command.folder))
    extend_python_path(os.environ.get("PYTHONPATH", ""))
    after_fork()
    run_as_main(command.arguments)


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    """Returns False if the time runs out. It asks less often as time goes on."""
    began = time.monotonic()
    while not condition():
        waited = time.monotonic() - began
        if waited > seconds:
            return False
        time.sleep(min(0.1, 0.005 + waited / 20))
    return True
