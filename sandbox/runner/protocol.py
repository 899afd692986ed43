"""The messages of a worker: one line of JSON in for each job, and one line out."""

import json
from typing import Any, TypedDict


class Chrome(TypedDict):
    binary: str
    shell: str | None
    """The headless shell, which is lighter, where one of the same version is installed."""
    driver: str
    width: int
    height: int
    locale: str
    offline: bool


class Setup(TypedDict):
    chrome: Chrome
    folder: str
    """Scratch space, which the worker removes when it ends."""


class Replacement(TypedDict):
    path: str
    sha256: str
    """Of the original, so that any URL which serves it gets the replacement."""
    base64: str


class Instrument(TypedDict):
    replacements: list[Replacement]
    active: int | None
    """The probe whose mutant is switched on."""
    usual_loop_turns: int
    clock_shift: float


class Job(TypedDict):
    engine: str
    files: dict[str, str]
    scenarios: list[str]
    application: str
    entry_page: str
    timeout: float
    seed: int
    toolbar_height: int
    """What Chrome's own controls take of its window, which the headless shell has to do without too."""
    instrument: Instrument | None


class Step(TypedDict):
    type: str
    text: str
    line: int


class Failure(TypedDict, total=False):
    cause: str
    message: str
    step: Step | None
    hook: str | None
    exception: str
    assertion: bool


class Report(TypedDict, total=False):
    outcome: str
    failure: Failure | None
    seconds: float
    in_doubt: bool
    toolbar_height: int
    reached: list[int]
    loop_turns: int
    read_clock: bool
    observations: list[dict[str, Any]]


MEASURE_TOOLBAR = "measure_toolbar"
"""Sent in place of a job. The answer has `toolbar_height`, or a failure."""


def encode(message: object) -> bytes:
    # A page may hold half of a surrogate pair, which is not valid in UTF-8.
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def env_error(cause: str, message: str) -> Report:
    return {"outcome": "env_error", "failure": {"cause": cause, "message": message}}


def would_not_start(error: Exception) -> Report:
    reason = " ".join(str(getattr(error, "msg", error)).partition("; For documentation")[0].split())
    return env_error("browser", f"Chrome would not start: {reason}")
