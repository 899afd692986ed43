"""Runs a test inside a job's process. Each folder here is one runner, and has an `EXECUTOR`."""

import importlib

from ..protocol import JobOrder
from .base import Executor


def executor_of(job: JobOrder) -> Executor:
    __path__.extend(folder for folder in job["runner_folders"] if folder not in __path__)
    return executor_named(job["runner"])


def executor_named(runner: str) -> Executor:
    executor: Executor = importlib.import_module(f".{runner}", __name__).EXECUTOR
    return executor
