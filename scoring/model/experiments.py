"""Experiments: a failed test is run again with one thing changed. If the failure goes away, that was its cause."""

from enum import StrEnum

from scoring.model.trace import TracedRun
from scoring.model.values import Value


class Stub(StrEnum):
    NETWORK = "network"
    SPEECH = "speech"
    CLIPBOARD = "clipboard"
    NOTIFICATION = "notification"


class Factor(StrEnum):
    CHANCE = "chance"
    LOCALE = "locale"
    VIEWPORT = "viewport"
    STUB = "stub"
    NO_STUBS = "no_stubs"
    DATE = "date"
    PAUSE = "pause"
    TIMEOUT = "timeout"


class Variation(Value):
    factor: Factor
    value: str
    """Added to the seed; a locale; `1920x1080`; a stub; days ahead; seconds before each step; times the timeout."""


class Experiment(Variation):
    run: TracedRun
