"""An experiment runs a failed test again with one thing changed. If the failure goes away, that was its cause."""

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
    """Its meaning depends on the factor.

    It is a number to add to the seed, a locale, a size such as `1920x1080`, a stub, the days ahead, the seconds before
    each step, or a multiple of the timeout.
    """


class Experiment(Variation):
    run: TracedRun
