"""One job, in a process that ends with it: forked on the fast engine, started afresh on the plain one."""

import json
import os
from pathlib import Path
from typing import NoReturn

from .behave_run import BehaveRun
from .drivers import Drivers
from .protocol import Chrome, Job, Report, Step, encode, env_error
from .python_clock import real_monotonic
from .warm import WarmAddresses
from .workspace import Workspace


def main(job_file: str) -> None:
    job, chrome = json.loads(Path(job_file).read_bytes())
    JobRun(job, chrome, Path(job_file).parent, warm=None).run()


class JobRun:
    """Leaves `report.json` in the folder. Until the end, that holds only the step under way."""

    def __init__(self, job: Job, chrome: Chrome, folder: Path, warm: WarmAddresses | None) -> None:
        self._job, self._skips_sleeps = job, warm is not None
        self._workspace = Workspace(folder, job)
        self._drivers = Drivers(job, chrome, self._workspace, warm)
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
        scenarios = [str(self._workspace.project / scenario) for scenario in self._job["scenarios"]]
        report = BehaveRun(self._before_step, self._after_step).run(scenarios)
        self._stop_if_overdue(at_the_end=True)
        self._finish(report if report["outcome"] == "pass" else self._drivers.trouble() or report)

    def _before_step(self, step: Step) -> None:
        self._step = step
        self._save({"failure": {"step": step}})

    def _after_step(self, step: Step) -> None:
        if self._job["instrument"]:
            for pages in self._drivers.open_pages():
                self._drivers.recorder.snapshot(pages)
            self._drivers.recorder.end_step(step)
        self._stop_if_overdue()

    def _stop_if_overdue(self, *, at_the_end: bool = False) -> None:
        """Skipped time counts, so that a test which would time out in real time does so here too.

        Real time is added only at the end: a timeout that owes anything to it has to be tried again alone.
        """
        skipped, timeout = self._drivers.sleeper.skipped, self._job["timeout"]
        if self._drivers.recorder.met_endless_loop:
            cause, message = "endless_loop", "A loop in the page would never end."
        elif skipped + (real_monotonic() - self._started if at_the_end else 0) > timeout:
            cause, message = (
                "slept_too_long" if skipped > timeout else "wall_clock",
                f"Still running after {timeout:g} s.",
            )
        else:
            return
        self._finish({"outcome": "timeout", "failure": {"cause": cause, "message": message, "step": self._step}})

    def _finish(self, report: Report) -> NoReturn:
        self._drivers.quit_all()
        self._save(report | self._drivers.recorder.report() | {"in_doubt": self._drivers.in_doubt})
        os._exit(0)  # a thread that the step code left running must not keep the job alive

    def _save(self, report: Report) -> None:
        draft = self._workspace.report.with_suffix(".draft")
        draft.write_bytes(encode(report))
        draft.replace(self._workspace.report)
