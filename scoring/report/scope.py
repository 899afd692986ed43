"""What a run set out to measure, as far as that shapes its report."""

from enum import StrEnum

from scoring.values import Value


class Mode(StrEnum):
    BASIC = "basic"
    FULL = "full"


class Scope(Value):
    mode: Mode
    stability_runs: int = 1
