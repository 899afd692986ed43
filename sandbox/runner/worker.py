"""A worker's main loop. Step code runs only in its children, each in a process group of its own."""

import gc
import importlib
import json
import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from behave import configuration
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from urllib3.exceptions import HTTPError

from .copies import Copies
from .crashes import how_it_ended, noting_a_crash
from .deferred_session import TOO_LATE
from .flags import launch_options
from .job import run_job
from .orphans import adopt_orphans, children, end_children, forget_ended_children
from .processes import OWN_GROUP, end_group
from .protocol import MEASURE_TOOLBAR, Job, Report, ScenarioRun, Setup, Trying, encode, env_error, would_not_start
from .server import ApplicationError, Server
from .warm import WarmAddresses, WarmBrowser
from .workspace import Workspace

# Imported once here, rather than in every forked job.
USUAL_IMPORTS = (
    "behave.formatter.null",
    "selenium.webdriver.common.action_chains",
    "selenium.webdriver.common.keys",
    "selenium.webdriver.support.expected_conditions",
    "selenium.webdriver.support.ui",
)


def main(setup: str) -> None:
    """Serves jobs until its input ends, which it also does when the coordinator is killed."""
    jobs, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    errors = os.dup(2)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    with noting_a_crash(errors):
        _prepare()
        server = JobServer(json.loads(setup), channels=[jobs.fileno(), reports.fileno(), errors])
        try:
            for line in jobs:
                reports.write(encode(server.answer(json.loads(line))))
        finally:
            server.close()


def _prepare() -> None:
    adopt_orphans()
    for module in USUAL_IMPORTS:
        importlib.import_module(module)
    configuration.setup_parser = cache(configuration.setup_parser)  # it costs a tenth of a short test's Python
    configuration.setup_parser()
    gc.freeze()


class SessionTooLateError(Exception):
    """See `deferred_session.py`."""


class JobServer:
    def __init__(self, setup: Setup, channels: list[int]) -> None:
        self._channels, self._coordinator = channels, os.getppid()
        self._chrome, self._folder = setup["chrome"], Path(setup["folder"]).resolve()
        self._folder.mkdir(mode=0o700)
        os.chdir(self._folder)
        if setup["bridge"] is not None:
            _hand_out_listeners(setup["bridge"], setup["ports"])
        self._server = Server(setup["hosting"], self._folder) if setup["hosting"] else None
        self._chrome["forwarded"] = self._server.forwarded if self._server else []
        self._warm = WarmBrowser(self._chrome, self._folder)
        self._copies = Copies(self._folder, None)
        self._need_early_sessions: set[str] = set()

    def close(self) -> None:
        if self._server:
            self._server.stop()
        self._warm.stop()
        end_children(spared=set())
        shutil.rmtree(self._folder, ignore_errors=True)

    def answer(self, message: Any) -> Report:
        forget_ended_children()
        try:
            if message == MEASURE_TOOLBAR:
                return self._measure_toolbar()
            return self._try_application(message) if "try_application" in message else self._run(message)
        except ApplicationError as error:
            return env_error("application", str(error))

    def _try_application(self, trying: Trying) -> Report:
        assert self._server
        try:
            self._server.prepare(trying["try_application"])
        except OSError as error:
            return env_error("runner", f"The project could not be copied: {error}")
        return {}

    def _measure_toolbar(self) -> Report:
        options = launch_options(self._chrome, ChromeOptions())
        try:
            with Chrome(options=options, service=Service(self._chrome["driver"])) as driver:
                driver.get(Path(__file__).with_name("page").joinpath("blank.html").as_uri())
                return {"toolbar_height": self._chrome["height"] - driver.execute_script("return innerHeight")}
        except (OSError, WebDriverException) as error:
            return would_not_start(error)

    def _run(self, job: Job) -> Report:
        try:
            return self._attempt(job.copy(), defers_sessions=job["application"] not in self._need_early_sessions)
        except SessionTooLateError:
            self._need_early_sessions.add(job["application"])
            self._warm.stop()
            return self._attempt(job, defers_sessions=False)

    def _attempt(self, job: Job, *, defers_sessions: bool) -> Report:
        try:
            warm = replace(self._warm.addresses(), defers_sessions=defers_sessions) if job["engine"] == "fast" else None
        except (OSError, HTTPError, WebDriverException) as error:
            return would_not_start(error)
        try:
            job["application"] = str(self._fresh_application(job))
        except OSError as error:
            return env_error("runner", f"The application could not be copied: {error}")
        started = time.monotonic()
        with TemporaryDirectory(dir=self._folder, prefix="", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            earlier = children()
            status = self._fork(job, folder, warm) if warm else self._spawn(job, folder)
            end_children(spared=earlier)  # such as a server that the test started in a session of its own
            workspace = Workspace(folder, job)
            report: Report = json.loads(_content(workspace.report) or b"{}")
            crash = _content(workspace.crash)
            scenarios: list[ScenarioRun] = json.loads(_content(workspace.scenarios) or b"[]")
        if "outcome" not in report:
            if warm and not self._warm.answers():
                report = env_error("browser", "The browser stopped answering.")
            elif status is None:
                report = _timed_out(report, job["timeout"])
            else:
                ending = how_it_ended(status, crash)
                report = env_error("runner", f"The process that ran the test ended without a result. {ending}")
            self._warm.stop()  # a page of that job may still be open in it, or spinning
        elif (report.get("failure") or {}).get("cause") in ("browser", "tab_crashed"):
            self._warm.stop()
        if report["outcome"] != "pass" and self._server and self._server.is_lost:
            report = env_error("application", "The application's server ended during the test.")
        return report | {"seconds": time.monotonic() - started, "scenarios": scenarios}

    def _fresh_application(self, job: Job) -> Path:
        if self._server is None:
            return self._copies.pristine(job["application"], job["watch"].get("replacements", ()))
        job["hosting"] = self._server.hosting
        return self._server.prepare(job["application"])

    def _fork(self, job: Job, folder: Path, warm: WarmAddresses) -> int | None:
        """Gives the job's exit status, or None if it had to be ended."""

        def in_child() -> None:
            os.setpgid(0, 0)
            for channel in self._channels:
                os.close(channel)
            run_job(job, self._chrome, folder, warm)

        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        assert child.pid
        in_time = self._wait(job, folder, child.join, has_ended=lambda: not child.is_alive())
        end_group(child.pid)
        child.kill()
        child.join()
        if child.exitcode == TOO_LATE and warm.defers_sessions:
            raise SessionTooLateError
        return child.exitcode if in_time else None

    def _spawn(self, job: Job, folder: Path) -> int | None:
        job_file = folder / "job.json"
        job_file.write_bytes(encode([job, self._chrome]))
        launch = Path(__file__).with_name("launch.py")
        child = subprocess.Popen([sys.executable, launch, "job", job_file], **OWN_GROUP)
        in_time = self._wait(
            job, folder, lambda seconds: time.sleep(seconds / 10), has_ended=lambda: child.poll() is not None
        )
        end_group(child.pid)
        status = child.wait()
        return status if in_time else None

    def _wait(self, job: Job, folder: Path, pause: Callable[[float], None], has_ended: Callable[[], bool]) -> bool:
        """False at the timeout, and as soon as the coordinator is gone."""
        deadline = time.monotonic() + job["timeout"]
        scenarios, last_seen = Workspace(folder, job).scenarios, b""
        while not has_ended() and time.monotonic() < deadline and os.getppid() == self._coordinator:
            pause(0.2)
            if job["earlier"] and _content(scenarios) != last_seen:
                deadline, last_seen = time.monotonic() + job["timeout"], _content(scenarios)
        return has_ended()


def _hand_out_listeners(bridge: int, ports: list[int]) -> None:
    listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
    channel = socket.socket(fileno=bridge)
    socket.send_fds(channel, [b"."], [listener.fileno() for listener in listeners])
    channel.detach()  # it stays open for as long as we live


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""


def _timed_out(progress: Report, timeout: float) -> Report:
    step = (progress.get("failure") or {}).get("step")
    message = f"Still running after {timeout:g} s."
    return {"outcome": "timeout", "failure": {"cause": "wall_clock", "message": message, "step": step}}
