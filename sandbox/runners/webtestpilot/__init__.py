"""Runs a WebTestPilot task."""

from pathlib import Path

from ...protocol import JobOrder, Report
from ..base import Executor, Listener
from .run import TaskRun


class TaskExecutor(Executor):
    may_use_selenium = False

    def run(self, job: JobOrder, project: Path, listener: Listener) -> Report:
        return TaskRun(job, project, listener).run()


EXECUTOR = TaskExecutor()
