"""Runs a job in a process group of its own, and ends that group when the job is over or out of time."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ..drivers.playwright.warm import KeptPlaywright
from ..drivers.selenium.warm import TOO_LATE, WarmAddresses
from ..protocol import Chrome, JobOrder, encode
from ..system.deadline import has_passed
from ..system.processes import OWN_GROUP, end_group
from .job import JobRun
from .workspace import Workspace


class SessionTooLateError(Exception):
    """A session was needed when it could no longer start; see `sandbox/drivers/selenium/deferred_session.py`."""


class JobProcess:
    """Both ways to run the job give its exit status, or None if it had to be ended."""

    def __init__(self, job: JobOrder, chrome: Chrome, folder: Path, coordinator: int) -> None:
        """`coordinator` is the id of the worker's parent process."""
        self._job = job
        self._chrome = chrome
        self._folder = folder
        self._coordinator = coordinator

    def fork(
        self, warm: WarmAddresses | None, kept: KeptPlaywright | None, after_fork: Callable[[], None]
    ) -> int | None:
        if self._job["replay"] and warm:
            from .replay_job import ReplayJob  # it needs Selenium; imported before the fork, it serves later jobs too

        def in_child() -> None:
            os.setpgid(0, 0)
            after_fork()
            if self._job["replay"] and warm:
                ReplayJob(self._job, self._chrome, self._folder, warm).run()
            JobRun(self._job, self._chrome, self._folder, warm, kept).run()

        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        assert child.pid
        in_time = self._wait(child.join, has_ended=lambda: not child.is_alive())
        end_group(child.pid)
        child.kill()
        child.join()
        if child.exitcode == TOO_LATE and warm and warm.defers_sessions:
            raise SessionTooLateError
        return child.exitcode if in_time else None

    def spawn(self) -> int | None:
        job_file = self._folder / "job.json"
        job_file.write_bytes(encode([self._job, self._chrome]))
        launch = Path(__file__).with_name("launch.py")
        child = subprocess.Popen([sys.executable, launch, "job", job_file], **OWN_GROUP)
        in_time = self._wait(lambda seconds: time.sleep(seconds / 10), has_ended=lambda: child.poll() is not None)
        end_group(child.pid)
        status = child.wait()
        return status if in_time else None

    def _wait(self, pause: Callable[[float], None], has_ended: Callable[[], bool]) -> bool:
        """Returns whether the job has ended. It gives up at the timeout, and as soon as the coordinator is gone."""
        replay = self._job["replay"]
        timeout = replay["patience"] if replay else self._job["timeout"]
        deadline = time.monotonic() + timeout
        workspace = Workspace(self._folder, self._job)
        progress = 0
        while not has_ended() and time.monotonic() < deadline and os.getppid() == self._coordinator:
            pause(0.2)
            if has_passed(workspace.deadline):
                break
            if workspace.progress() != progress:
                deadline = time.monotonic() + timeout
                progress = workspace.progress()
        return has_ended()
