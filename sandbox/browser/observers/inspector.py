"""Observes an inspection. It is a recorder that also notes how elements look, and what changes during a sleep."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...protocol import Report
from ...system.python_clock import is_main_thread
from ..pages import Pages
from .recorder import Recorder, changes


class Inspector(Recorder):
    scripts = (*Recorder.scripts, "looks")

    def __init__(self, application: Path) -> None:
        super().__init__(application)
        self._sleeps: list[dict[str, Any]] = []
        self._before_sleep: dict[str, str] = {}

    def watch_sleeps(self, project: Path, open_pages: Callable[[], list[Pages]]) -> None:
        sleep = time.sleep

        def watched(seconds: float) -> None:
            caller = sys._getframe(1)
            file = Path(caller.f_code.co_filename).resolve()
            if not (file.is_relative_to(project) and is_main_thread()):  # a server may run in another thread
                sleep(seconds)
                return
            self.begin_sleep(open_pages())
            sleep(seconds)
            self.end_sleep(open_pages())
            self._sleeps[-1]["place"] = {"file": file.relative_to(project).as_posix(), "line": caller.f_lineno}

        time.sleep = watched  # type: ignore[assignment]

    def begin_sleep(self, open_pages: list[Pages]) -> None:
        self._before_sleep = self._facts(open_pages)

    def end_sleep(self, open_pages: list[Pages]) -> None:
        self._sleeps.append(
            {
                "place": None,
                "steps_done": len(self._observations),
                "before": changes(self._last_facts, self._before_sleep),
                "during": changes(self._before_sleep, self._facts(open_pages)),
            }
        )

    def report(self, *, passed: bool) -> Report:
        return {**super().report(passed=passed), "sleeps": self._sleeps}
