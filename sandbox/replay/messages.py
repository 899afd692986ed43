"""Defines what a test asks of the world, and what it is told. Equal messages mean the same in every run."""

from dataclasses import dataclass, field
from typing import Any

from ..protocol import Report, StepData


class DoubtError(Exception):
    """Replay cannot stand for this run, so it has to be made in the ordinary way. The message says why."""


class LookAheadError(Exception):
    """The page did something that looking ahead does not allow for, so the run has to be replayed step by step."""


@dataclass(frozen=True)
class StartBrowser:
    options: Any = field(compare=False)


@dataclass(frozen=True)
class BrowserCommand:
    name: str
    params: str
    """They are in JSON, in which elements are numbered in the order of their first appearance."""


@dataclass(frozen=True)
class Sleep:
    seconds: float
    left_to_wait: float | None
    """It is set for a pause between two tries of a wait, which gives up after that many more seconds."""


@dataclass(frozen=True)
class QuitBrowser:
    pass


@dataclass(frozen=True)
class Announcement:
    """The runner has called the method of its `Listener` that has this name."""

    name: str
    arguments: tuple[StepData, ...]


@dataclass(frozen=True)
class Ending:
    report: Report


Request = StartBrowser | BrowserCommand | Sleep | QuitBrowser | Announcement | Ending


@dataclass(frozen=True)
class Answer:
    text: str = "null"
    """This is the value in JSON, or the class and the message of the error."""
    error: Exception | None = field(default=None, compare=False)
    extra_seconds: float = 0
    """So much time has passed besides any that the test asked for."""
