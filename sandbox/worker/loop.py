"""Runs a worker's main loop. Step code runs only in its children, each in a process group of its own."""

import gc
import json
import os
import random
import shutil
import socket
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from ..browser.drawing import must_be_drawn, steps_need_frames
from ..drivers.playwright.warm import KeptPlaywright, WarmPlaywright
from ..drivers.selenium import HAS_SELENIUM, import_the_usual_modules
from ..drivers.selenium.warm import WarmAddresses, WarmBrowser, WarmBrowsers
from ..protocol import (
    MEASURE_TOOLBAR,
    ApplicationCheck,
    BuildOrder,
    JobOrder,
    Report,
    ScenarioRunData,
    ServerOrder,
    Setup,
    chrome_for,
    encode,
    env_error,
    would_not_start,
)
from ..runners import executor_of
from ..runners.base import SessionError
from ..system.crashes import how_it_ended, noting_a_crash
from ..system.orphans import adopt_orphans, children, end_children, forget_ended_children
from .application import ApplicationError, Renewal, StaticFiles, WorkerApplication, could_not_copy
from .building import build
from .configured_servers import ConfiguredServers
from .job_process import JobProcess, SessionTooLateError
from .libraries import ImportNotes, preload
from .server import Server
from .server_probes import ServerProbes, without_a_mutant
from .session_jobs import SessionJobs
from .workspace import Workspace, content_of


def main(setup: str) -> None:
    """Serves jobs until its input ends, which it also does when the coordinator is killed."""
    jobs = os.fdopen(os.dup(0), "rb")
    reports = os.fdopen(os.dup(1), "wb", buffering=0)
    errors = os.dup(2)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    with noting_a_crash(errors):
        adopt_orphans()
        import_the_usual_modules()
        server = JobServer(json.loads(setup), channels=[jobs.fileno(), reports.fileno(), errors])
        try:
            for line in jobs:
                reports.write(server.answer_line(line))
        finally:
            server.close()


class JobServer:
    def __init__(self, setup: Setup, channels: list[int]) -> None:
        self._channels = channels
        self._coordinator = os.getppid()
        self._chrome = setup["chrome"]
        self._folder = Path(setup["folder"]).resolve()
        self._folder.mkdir(mode=0o700)
        os.chdir(self._folder)
        os.environ["NODE_COMPILE_CACHE"] = str(self._folder / "node")  # Playwright may start Node.js for each job
        if setup["bridge"] is not None:
            _hand_out_listeners(setup["bridge"], setup["ports"])
        self._imports = ImportNotes(self._folder / "imports.jsonl")
        self._application: WorkerApplication = StaticFiles(self._folder)
        self._session_jobs: SessionJobs | None = None
        hosting = setup["hosting"]
        if hosting and hosting["session"]:
            self._application = servers = ConfiguredServers(hosting, self._chrome, self._folder, self._after_fork)
            self._session_jobs = SessionJobs(servers, self._renew, self._run_process)
        elif hosting:
            self._application = Server(hosting, self._folder, self._after_fork)
        self._probes = ServerProbes(self._folder, allows_followers=self._session_jobs is not None)
        self._has_preloaded = False
        self._seed: int | None = None
        self._job_seconds: list[float] = []
        self._chrome["forwarded"] = self._application.forwarded
        self._browsers = WarmBrowsers(self._chrome, self._folder)
        self._playwright = WarmPlaywright(self._folder, self._after_fork)
        self._prepared_runners: set[str] = set()
        self._need_early_sessions: set[str] = set()

    def close(self) -> None:
        self._application.close()
        self._browsers.stop()
        self._playwright.stop()
        end_children(spared=set())
        shutil.rmtree(self._folder, ignore_errors=True)

    def answer_line(self, line: bytes) -> bytes:
        return encode(self._application.without_secrets(self.answer(json.loads(line))))

    def answer(self, message: Any) -> Report:
        forget_ended_children()
        try:
            if message == MEASURE_TOOLBAR:
                return self._measure_toolbar()
            if "try_application" in message:
                return self._try_application(message)
            if "build" in message:
                return self._build(message)
            return self._run(message)
        except (ApplicationError, SessionError) as error:
            return env_error("application", str(error)) | {"server_log": self._application.log}

    def _try_application(self, check: ApplicationCheck) -> Report:
        try:
            self._application.copy_of(check["try_application"])
            self._make_first_data(check["try_application"], None)
            self._application.renew(check["try_application"], Renewal.COLD)
        except OSError as error:
            return could_not_copy(error)
        return self._application.try_session()

    def _build(self, order: BuildOrder) -> Report:
        assert self._application.hosting
        self._application.stop()
        self._make_first_data(order["application"], order["servers"])
        self._application.renew_database()
        self._probes.give(order["servers"])
        return (
            build(order["application"], order["build"], self._application.hosting, self._folder) | self._probes.report()
        )

    def _make_first_data(self, folder: str, order: ServerOrder | None) -> None:
        """All later jobs start from this data, so it is made with no mutant on, whatever the first job is."""
        if self._application.lacks_first_data:
            self._probes.give(without_a_mutant(order))
            self._application.make_first_data(folder)

    def _give_order(self, order: ServerOrder | None) -> None:
        if self._probes.needs_new_servers(order):
            self._application.stop_for_a_new_order(lambda: self._probes.readers(order))
        self._probes.give(order)
        self._application.is_mutated = order is not None and order["is_mutated"]

    def _measure_toolbar(self) -> Report:
        if not HAS_SELENIUM:  # Playwright sets the size of the page, not of the window
            return {"toolbar_height": 0}
        from ..drivers.selenium.own_sessions import measure_toolbar

        return measure_toolbar(self._chrome)

    def _run(self, job: JobOrder) -> Report:
        if job["runner"] not in self._prepared_runners:
            self._prepared_runners.add(job["runner"])
            executor_of(job).prepare()
            gc.freeze()  # else each forked job's collector would copy the memory of all that is imported
        if self._session_jobs:
            return self._session_jobs.run(job)
        try:
            return self._attempt(job, defers_sessions=job["application"] not in self._need_early_sessions)
        except SessionTooLateError:
            self._need_early_sessions.add(job["application"])
            self._warm_browser_for(job).stop()
            return self._attempt(job, defers_sessions=False)

    def _warm_browser_for(self, job: JobOrder) -> WarmBrowser:
        return self._browsers.started_as(chrome_for(job, self._chrome))

    def _attempt(self, job: JobOrder, *, defers_sessions: bool) -> Report:
        browser = self._warm_browser_for(job)
        warm = None
        try:
            if job["engine"] == "fast" and HAS_SELENIUM and executor_of(job).may_use_selenium:
                warm = replace(browser.addresses(), defers_sessions=defers_sessions, may_hide=self._may_hide(job))
        except OSError as error:
            return would_not_start(error)
        try:
            kept_server = self._renew(job)
        except OSError as error:
            return could_not_copy(error)
        report = self._run_process(job, warm)
        if self._application.hosting:
            report["kept_server"] = kept_server
        return report

    def _renew(self, job: JobOrder) -> bool:
        """Gives the application its first data. Returns whether a server was kept that may hold other data."""
        self._seed = job["seed"] if job["seeds_python"] else None
        copy = self._application.copy_of(job["application"])
        self._make_first_data(job["application"], job["watch"].get("servers"))
        self._preload(job, copy)
        self._give_order(job["watch"].get("servers"))
        return self._application.renew(job["application"], self._renewal_for(job))

    def _run_process(self, job: JobOrder, warm: WarmAddresses | None = None) -> Report:
        browser = self._warm_browser_for(job)
        copy = self._application.copy_of(job["application"])
        job = {**job, "application": str(copy), "hosting": self._application.hosting}
        started = time.monotonic()
        with TemporaryDirectory(dir=self._folder, prefix="", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            kept = self._kept_playwright(job)
            earlier = children()
            process = JobProcess(job, self._chrome, folder, self._coordinator)
            status = process.fork(warm, kept, self._after_fork) if job["engine"] == "fast" else process.spawn()
            end_children(spared=earlier)  # such as a server that the test started in a session of its own
            workspace = Workspace(folder, job)
            report: Report = json.loads(content_of(workspace.report) or b"{}")
            crash = content_of(workspace.crash)
            scenarios: list[ScenarioRunData] = json.loads(content_of(workspace.scenarios) or b"[]")
            *replayed, _unfinished = content_of(workspace.replayed).split(b"\n")
        if "outcome" not in report:
            report = self._explain_missing_outcome(job, report, status, crash, warm, round(time.monotonic() - started))
            browser.stop()  # a page of that job may still be open in it, or spinning
            self._playwright.stop()
        elif (report.get("failure") or {}).get("cause") in ("browser", "tab_crashed"):
            browser.stop()
            self._playwright.stop()
        report |= self._probes.report()
        # A mutant that crashes its server while the test uses it has made that test fail.
        has_run_a_mutant = bool(report.get("on_server")) and self._application.is_mutated
        if report["outcome"] != "pass" and self._application.is_lost and not has_run_a_mutant:
            report = env_error("application", "The application's server ended during the test.")
        self._job_seconds = [*self._job_seconds[-9:], time.monotonic() - started]
        report |= {"seconds": self._job_seconds[-1], "scenarios": scenarios}
        if job["replay"]:
            report["replayed"] = list(map(json.loads, replayed))
        if job["hosting"]:
            report |= {"imported": self._imports.take(), "preloaded": self._has_preloaded}
            if report["outcome"] != "pass":
                report["server_log"] = self._application.log
        return report

    def _kept_playwright(self, job: JobOrder) -> KeptPlaywright | None:
        """It goes with the libraries that are imported ahead, and so is dropped with them if a control shows it."""
        if job["libraries"] and self._chrome["shell"] and "playwright" in sys.modules:
            return self._playwright.started()
        return None

    def _may_hide(self, job: JobOrder) -> bool:
        """A first control is drawn, as a replay is held to it. So are the runs that a replay cannot stand for."""
        if job["hosting"] or job["recording"] or not self._chrome["shell"]:
            return False
        is_a_second_control = job["clock_shift"] and "inspection" not in job["watch"]
        if "probes" in job["watch"] and not (job["replay"] or is_a_second_control):
            return False
        return not (must_be_drawn(job["application"]) or steps_need_frames(job["files"].values()))

    def _preload(self, job: JobOrder, copy: Path) -> None:
        if job["libraries"] and not self._has_preloaded:
            self._has_preloaded = True
            preload(job["libraries"], copy)
            gc.freeze()

    def _renewal_for(self, job: JobOrder) -> Renewal:
        """A run on a kept server may have to be repeated, so a server that starts quickly is not worth keeping."""
        if job["engine"] != "fast":
            return Renewal.COLD
        if job["may_keep_server"] and self._application.start_seconds > median(self._job_seconds or [0]) / 2:
            return Renewal.FILES
        return Renewal.WARM

    def _after_fork(self) -> None:
        for channel in self._channels:
            os.close(channel)
        random.seed(self._seed)
        if self._application.hosting:
            # Confined, it can write bytecode only to the copy, where the next job finds it.
            sys.dont_write_bytecode = not self._chrome["confined"]
            if self._chrome["confined"]:  # so does a server that the test starts
                os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
            if not self._has_preloaded:
                self._imports.start()

    def _explain_missing_outcome(
        self,
        job: JobOrder,
        progress: Report,
        status: int | None,
        crash: bytes,
        warm: WarmAddresses | None,
        seconds: float,
    ) -> Report:
        """Returns why the job's process left no outcome."""
        if warm and not self._warm_browser_for(job).answers():
            return env_error("browser", "The browser stopped answering.")
        if status is None:
            return _timed_out(progress, min(job["timeout"], seconds))
        ending = how_it_ended(status, crash)
        return env_error("runner", f"The process that ran the test ended without a result. {ending}")


def _hand_out_listeners(bridge: int, ports: list[int]) -> None:
    listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
    channel = socket.socket(fileno=bridge)
    socket.send_fds(channel, [b"."], [listener.fileno() for listener in listeners])
    channel.detach()  # it stays open for as long as we live


def _timed_out(progress: Report, timeout: float) -> Report:
    step = (progress.get("failure") or {}).get("step")
    message = f"Still running after {timeout:g} s."
    return {"outcome": "timeout", "failure": {"cause": "wall_clock", "message": message, "step": step}}
