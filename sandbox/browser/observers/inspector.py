"""Observes an inspection. It is a recorder that also notes how elements look, and what changes during a sleep."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...protocol import Report
from ..pages import Pages
from .recorder import Recorder, changes


class Inspector(Recorder):
    scripts = (*Recorder.scripts, "looks")

    def __init__(self, application: Path) -> None:
        super().__init__(application)
        self._sleeps: list[dict[str, Any]] = []

    def watch_sleeps(self, project: Path, open_pages: Callable[[], list[Pages]]) -> None:
        sleep = time.sleep

        def watched(seconds: float) -> None:
            caller = sys._getframe(1)
            file = Path(caller.f_code.co_filename).resolve()
            if not file.is_relative_to(project):
                sleep(seconds)
                return
            before = self._facts(open_pages())
            sleep(seconds)
            self._sleeps.append(
                {
                    "place": {"file": file.relative_to(project).as_posix(), "line": caller.f_lineno},
                    "steps_done": len(self._observations),
                    "before": changes(self._last_facts, before),
                    "during": changes(before, self._facts(open_pages())),
                }
            )

        time.sleep = watched  # type: ignore[assignment]

    def report(self, *, passed: bool) -> Report:
        return {**super().report(passed=passed), "sleeps": self._sleeps}
