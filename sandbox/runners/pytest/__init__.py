"""Runs a pytest test."""

from pathlib import Path

from ...protocol import JobOrder, Report
from ..base import Executor, Listener
from .run import PytestRun


class PytestExecutor(Executor):
    has_mixed_steps = True

    def run(self, job: JobOrder, project: Path, listener: Listener) -> Report:
        return PytestRun(job, project, listener).run()


EXECUTOR = PytestExecutor()
