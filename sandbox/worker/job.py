"""Runs one job in a process that ends with it. The fast engine forks that process, and the plain one starts it."""

import json
import os
import time
from pathlib import Path
from typing import NoReturn

from ..browser.observers import observer_for
from ..browser.settling import settle
from ..browser.watcher import Watcher
from ..drivers import drivers_for
from ..drivers.playwright.warm import KeptPlaywright
from ..drivers.selenium.warm import WarmAddresses
from ..protocol import Chrome, JobOrder, Report, ScenarioRunData, StepData, encode, env_error
from ..runners import executor_of
from ..runners.assertions import explain_assertions
from ..runners.base import Listener
from ..system.crashes import noting_a_crash
from ..system.deadline import Deadline
from ..system.network import forward_ports
from ..system.python_clock import is_main_thread, move_python_clocks, real_monotonic
from .server_probes import note_the_action
from .workspace import Workspace


def main(job_file: str) -> None:
    job, chrome = json.loads(Path(job_file).read_bytes())
    forward_ports(chrome["forwarded"])
    JobRun(job, chrome, Path(job_file).parent, warm=None).run()


class JobRun:
    """Leaves `report.json` in the folder. Until the end, that holds only the step under way."""

    def __init__(
        self,
        job: JobOrder,
        chrome: Chrome,
        folder: Path,
        warm: WarmAddresses | None,
        kept: KeptPlaywright | None = None,
    ) -> None:
        self._job = job
        self._workspace = Workspace(folder, job)
        self._observer = observer_for(job, self._workspace.application)
        deadline = Deadline(self._workspace.deadline, job["patience"])
        self._watcher = Watcher(job, chrome, self._observer, self._workspace.resolve, deadline)
        self._drivers = drivers_for(self._watcher, warm, kept)
        self._started = real_monotonic()
        self._step: StepData | None = None
        self._listener = Listener(
            self._before_step, self._after_step, self._failed, self._after_earlier_scenario, self._passed, self._watcher
        )

    def run(self) -> NoReturn:
        with self._workspace.crash.open("wb") as crash, noting_a_crash(crash.fileno()):
            try:
                self._workspace.enter()
            except OSError as error:
                self._finish(env_error("runner", f"The workspace could not be made: {error}"))
            os.environ["E2EVAL_JOB"] = str(os.getpid())  # for `sandbox/probes/`
            report = self._run_the_test()
            self._finish(report)

    def _run_the_test(self) -> Report:
        self._take_over()
        report = executor_of(self._job).run(self._job, self._workspace.project, self._listener)
        self._stop_if_overdue(at_the_end=True)
        return report

    def _take_over(self) -> None:
        """Changes the libraries through which a test starts browsers and processes, waits, and asserts."""
        self._watcher.activity.watch_processes()
        for driver in self._drivers:
            driver.install()
        self._take_over_time()
        if executor_of(self._job).has_mixed_steps:
            self._watcher.before_input = self._end_the_set_up
        self._observer.watch_sleeps(self._workspace.project, self._watcher.open_pages)
        if self._observer.keeps_commands:
            explain_assertions(self._workspace.project)

    def _take_over_time(self) -> None:
        sleeper = self._watcher.sleeper
        is_fast = self._job["engine"] == "fast"
        if is_fast:
            sleeper.install(after_sleep=self._stop_if_overdue)
        if not self._job["hosting"]:
            if is_fast or self._job["clock_shift"]:
                move_python_clocks(lambda: sleeper.skipped + sleeper.owed + self._job["clock_shift"])
        elif is_fast:
            self._watcher.conversation.watch_the_test()
            # A server in one of this process's threads keeps real time, as one in another process does.
            move_python_clocks(
                lambda: sleeper.skipped + sleeper.owed if is_main_thread() else 0,
                moves_datetime=self._job["skips_sleeps"],
            )

    def _before_step(self, step: StepData) -> None:
        self._watcher.sleeper.pay()
        self._watcher.conversation.begin_step()
        self._step = step
        self._note_progress()
        self._observer.begin_step(step)
        self._end_the_set_up()
        self._watcher.arm_fault()
        if self._job["pause"]:
            time.sleep(self._job["pause"])

    def _end_the_set_up(self) -> None:
        if self._step and self._step["type"] == "when" and self._observer.begin_action(self._watcher.open_pages()):
            note_the_action(self._workspace.folder.parent)

    def _note_progress(self) -> None:
        _replace(self._workspace.report, {"failure": {"step": self._step}})

    def _after_earlier_scenario(self, scenarios: list[ScenarioRunData]) -> None:
        self._started = real_monotonic()
        self._watcher.refusal = None
        _replace(self._workspace.scenarios, scenarios)

    def _failed(self) -> None:
        self._watcher.conversation.failed()
        self._watcher.sleeper.drop_owed_time()
        self._observer.failed(self._watcher.open_pages())

    def _passed(self) -> None:
        settle(self._watcher.open_pages())

    def _after_step(self, step: StepData) -> None:
        self._observer.end_step(step, self._watcher.open_pages())
        self._stop_if_overdue()

    def _stop_if_overdue(self, *, at_the_end: bool = False) -> None:
        """Skipped time counts, so that a test which would time out in real time does so here too.

        Real time is added only at the end: a timeout that owes anything to it has to be tried again alone.
        """
        skipped = self._watcher.sleeper.skipped + self._watcher.sleeper.owed
        probes = self._job["watch"].get("probes")
        if self._job["hosting"] and probes and probes["active"] is not None:
            # A wait that a mutant makes fail is a kill, even if the test allows it longer than the timeout.
            skipped -= self._watcher.sleeper.owed + self._watcher.sleeper.dropped
        timeout = self._job["timeout"]
        if self._observer.met_endless_loop:
            cause = "endless_loop"
            message = "A loop in the page would never end."
        elif skipped > timeout:
            cause = "slept_too_long"
            message = f"Still running after {timeout:g} s."
        elif at_the_end and skipped + real_monotonic() - self._started > timeout:
            cause = "wall_clock"
            message = f"Still running after {timeout:g} s."
        else:
            return
        self._failed()
        self._stop({"outcome": "timeout", "failure": {"cause": cause, "message": message, "step": self._step}})

    def _stop(self, report: Report) -> NoReturn:
        self._finish(report)

    def _finish(self, report: Report) -> NoReturn:
        for driver in self._drivers:
            driver.quit_all()
        _replace(self._workspace.report, self._with_evidence(report))
        os._exit(0)  # a thread that the step code left running must not keep the job alive

    def _with_evidence(self, report: Report) -> Report:
        report = self._watcher.trouble() or report  # a test may swallow the errors of a dead browser, and pass
        if self._watcher.refusal and report["outcome"] != "skipped":  # a suite may skip a browser that it lacks
            report = self._watcher.refusal
        passed = report["outcome"] == "pass"
        return report | self._observer.report(passed=passed) | self._watcher.report(passed=passed)


def _replace(file: Path, content: object) -> None:
    draft = file.with_suffix(".draft")
    draft.write_bytes(encode(content))
    draft.replace(file)
