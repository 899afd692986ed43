"""Replays the steps of a WebTestPilot task with Playwright."""

import re
from pathlib import Path
from typing import Any

from ...protocol import JobOrder, Report, StepData
from ..base import Listener
from ..failures import failed_report, failure_of

# Playwright would wait half a minute for each element that a mutant has removed.
ACTION_MILLISECONDS = 10_000


class TaskRun:
    def __init__(self, job: JobOrder, project: Path, listener: Listener) -> None:
        assert job["hosting"]
        self._job = job
        self._task = job["details"]
        self._url = job["hosting"]["url"]
        self._project = project
        self._listener = listener
        self._step: StepData | None = None

    def run(self) -> Report:
        try:
            names = self._set_up()
            for step in self._task["steps"]:
                self._run_step(step, names)
        except Exception as error:  # noqa: BLE001 - a task's code may raise anything
            self._listener.failed()
            if self._step:
                return failed_report(failure_of("step", error, self._project, self._step, hook=None))
            return failed_report(failure_of("hook", error, self._project, step=None, hook="setup"))
        return {"outcome": "pass"}

    def _set_up(self) -> dict[str, Any]:
        from playwright.sync_api import expect, sync_playwright  # an extra

        page = sync_playwright().start().chromium.launch().new_page()
        page.set_viewport_size({"width": self._job["viewport"][0], "height": self._job["viewport"][1]})
        page.set_default_timeout(ACTION_MILLISECONDS)
        page.goto(self._url or "about:blank")
        if function := self._task["setup_function"]:
            setup: dict[str, Any] = {"__name__": "setup"}
            exec(compile(self._task["setup_code"], self._task["setup_file"], "exec"), setup)
            setup[function](page)
        return {"page": page, "expect": expect, "re": re}

    def _run_step(self, step: dict[str, Any], names: dict[str, Any]) -> None:
        self._step = StepData(type=step["type"], text=step["text"], line=step["line"])
        self._listener.before_step(self._step)
        for snippet in step["snippets"]:
            exec(compile("\n" * (snippet["line"] - 1) + snippet["code"], self._job["file"], "exec"), names)
        names["page"].wait_for_load_state()
        if step is self._task["steps"][-1]:
            self._listener.passed()
        self._listener.after_step(self._step)
