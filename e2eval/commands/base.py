"""Holds what the commands share."""

import sys
from collections.abc import Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.reports.wording import printable
from e2eval.run.wiring import Ending
from e2eval.settings import Settings, load_settings

Run = Annotated[Path, Parameter(help="A run's output folder.")]
Project = Annotated[Path, Parameter(help="The folder of a project of Playwright Test, pytest or Behave.")]
TestKey = Annotated[str, Parameter(help="A test's key, or its end, such as 2::1.")]
Switch = Annotated[bool, Parameter(negative=())]

NOT_FOR_SERIES = ("input", "shard", "fail_under", "since")


class Exit(IntEnum):
    FINISHED = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    WORK_PENDING = 3
    INTERRUPTED = 130


def settings_of(flags: dict[str, Any], defaults: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in flags.items() if name != "config"}
    return load_settings(given, config=flags.get("config"), defaults=defaults)


def gate(failures: Sequence[str]) -> Exit:
    for reason in failures:
        print(f"Gate failed: {printable(reason, 1000)}.", file=sys.stderr)
    return Exit.GATE_FAILED if failures else Exit.FINISHED


def exit_of(ending: Ending) -> Exit:
    gate_exit = gate(ending.evaluation.gate_failures)
    if ending.interrupted:
        return Exit.INTERRUPTED
    if ending.evaluation.run_health.outages:
        return Exit.WORK_PENDING
    return gate_exit
