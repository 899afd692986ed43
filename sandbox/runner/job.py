"""One job, in a process that ends with it: forked on the fast engine, started afresh on the plain one."""

import json
import os
import time
from pathlib import Path
from typing import NoReturn

from .behave_run import BehaveRun
from .coverage import CounterWitness, ProfileWitness
from .crashes import noting_a_crash
from .drivers import Drivers
from .failures import Listener
from .network import forward_ports
from .protocol import Chrome, Job, Report, ScenarioRun, Step, encode, env_error
from .python_clock import move_python_clocks, real_monotonic
from .recorder import Recorder
from .surveyor import Surveyor
from .task_run import TaskRun
from .tracer import Tracer
from .warm import WarmAddresses
from .witness import Witness
from .workspace import Workspace


def main(job_file: str) -> None:
    job, chrome = json.loads(Path(job_file).read_bytes())
    forward_ports(chrome["forwarded"])
    run_job(job, chrome, Path(job_file).parent, warm=None)


def run_job(job: Job, chrome: Chrome, folder: Path, warm: WarmAddresses | None) -> None:
    with Workspace(folder, job).crash.open("wb") as crash, noting_a_crash(crash.fileno()):
        JobRun(job, chrome, folder, warm).run()


class JobRun:
    """Leaves `report.json` in the folder. Until the end, that holds only the step under way."""

    def __init__(self, job: Job, chrome: Chrome, folder: Path, warm: WarmAddresses | None) -> None:
        # A server has a clock of its own, in this process or in another, and a sleep may be waiting for it.
        self._job, self._skips_sleeps = job, warm is not None and not job["hosting"]
        self._workspace = Workspace(folder, job)
        self._witness = _witness(job, self._workspace.application)
        self._drivers = Drivers(job, chrome, self._workspace, warm, self._witness)
        self._started = real_monotonic()
        self._step: Step | None = None

    def run(self) -> NoReturn:
        try:
            self._workspace.enter()
        except OSError as error:
            self._finish(env_error("runner", f"The workspace could not be made: {error}"))
        self._drivers.install()
        if self._skips_sleeps:
            self._drivers.sleeper.install(after_sleep=self._stop_if_overdue)
        if self._skips_sleeps or (self._job["clock_shift"] and not self._job["hosting"]):
            move_python_clocks(lambda: self._drivers.sleeper.skipped + self._job["clock_shift"])
        self._witness.watch_sleeps(self._workspace.project, self._drivers.open_pages)
        kind = TaskRun if self._job["task"] else BehaveRun
        listener = Listener(self._before_step, self._after_step, self._failed, self._after_earlier_scenario)
        report = kind(self._job, self._workspace.project, listener).run()
        self._stop_if_overdue(at_the_end=True)
        self._finish(report)

    def _before_step(self, step: Step) -> None:
        self._step = step
        self._save({"failure": {"step": step}})
        self._witness.begin_step(step)
        self._drivers.arm_fault()
        if self._job["pause"]:
            time.sleep(self._job["pause"])

    def _after_earlier_scenario(self, scenarios: list[ScenarioRun]) -> None:
        self._started = real_monotonic()
        _replace(self._workspace.scenarios, scenarios)

    def _failed(self) -> None:
        self._witness.failed(self._drivers.open_pages())

    def _after_step(self, step: Step) -> None:
        self._witness.end_step(step, self._drivers.open_pages())
        self._stop_if_overdue()

    def _stop_if_overdue(self, *, at_the_end: bool = False) -> None:
        """Skipped time counts, so that a test which would time out in real time does so here too.

        Real time is added only at the end: a timeout that owes anything to it has to be tried again alone.
        """
        skipped, timeout = self._drivers.sleeper.skipped, self._job["timeout"]
        if self._witness.met_endless_loop:
            cause, message = "endless_loop", "A loop in the page would never end."
        elif skipped + (real_monotonic() - self._started if at_the_end else 0) > timeout:
            cause, message = (
                "slept_too_long" if skipped > timeout else "wall_clock",
                f"Still running after {timeout:g} s.",
            )
        else:
            return
        self._failed()
        self._finish({"outcome": "timeout", "failure": {"cause": cause, "message": message, "step": self._step}})

    def _finish(self, report: Report) -> NoReturn:
        self._drivers.quit_all()
        report = self._drivers.trouble() or report  # a test may swallow the errors of a dead browser, and pass
        self._save(report | self._witness.report(passed=report["outcome"] == "pass") | self._drivers.report())
        os._exit(0)  # a thread that the step code left running must not keep the job alive

    def _save(self, report: Report) -> None:
        _replace(self._workspace.report, report)


def _replace(file: Path, content: object) -> None:
    draft = file.with_suffix(".draft")
    draft.write_bytes(encode(content))
    draft.replace(file)


def _witness(job: Job, application: Path) -> Witness:
    watch = job["watch"]
    if job["is_suite_run"]:
        return Witness(application)
    if "probes" in watch:
        return Surveyor(application) if "survey" in watch else Recorder(application)
    if "profiled_files" in watch:
        return ProfileWitness(application, None if job["hosting"] else watch["profiled_files"])
    if "counters" in watch:
        return CounterWitness(application)
    return Tracer(application, expects_failure=job["engine"] == "plain")
