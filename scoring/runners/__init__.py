"""Analyses each runner's tests. Each folder here is one runner, and has an `ANALYSER`."""

from functools import cache
from importlib import import_module

from scoring.model.inventory import Test
from scoring.runners.base import Analyser


def analyser_of(test: Test) -> Analyser:
    return _named(test.runner)


@cache
def _named(runner: str) -> Analyser:
    analyser: Analyser = import_module(f"{__name__}.{runner}").ANALYSER
    return analyser
