"""Runs a Behave scenario."""

import importlib
from functools import cache
from pathlib import Path

from behave import configuration

from ...protocol import JobOrder, Report
from ..base import Executor, Listener
from .run import BehaveRun


class BehaveExecutor(Executor):
    def prepare(self) -> None:
        importlib.import_module("behave.formatter.null")
        configuration.setup_parser = cache(configuration.setup_parser)  # it costs a tenth of a short test's Python
        configuration.setup_parser()

    def run(self, job: JobOrder, project: Path, listener: Listener) -> Report:
        return BehaveRun(job, project, listener).run()


EXECUTOR = BehaveExecutor()
