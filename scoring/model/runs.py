"""A run is what came of running a test in a browser."""

import re
from enum import StrEnum
from typing import Literal

from scoring.model.values import Place, Value


class Engine(StrEnum):
    FAST = "fast"
    PLAIN = "plain"


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TIMEOUT = "timeout"
    ENV_ERROR = "env_error"
    SKIPPED = "skipped"


class Cause(StrEnum):
    """What ended a run that did not pass."""

    LOADING = "loading"
    UNDEFINED_STEP = "undefined_step"
    STEP = "step"
    HOOK = "hook"
    UNFINISHED = "unfinished"
    """The runner stopped early without a failure, as when a step exits or skips the scenario."""
    WALL_CLOCK = "wall_clock"
    SLEPT_TOO_LONG = "slept_too_long"
    ENDLESS_LOOP = "endless_loop"
    MISSING_PACKAGE = "missing_package"
    OUT_OF_MEMORY = "out_of_memory"
    TAB_CRASHED = "tab_crashed"
    OTHER_BROWSER = "other_browser"
    BROWSER = "browser"
    APPLICATION = "application"
    RUNNER = "runner"


class Step(Value):
    type: str
    """It is `given`, `when` or `then`. And and But take the type of the step before them."""
    text: str
    line: int


# In an after-hook or a cleanup, these are a teardown that found no button, not a check.
DRIVER_ERRORS = re.compile(r"\w*(Element|Alert|Timeout|Javascript|WebDriver)")


ACTUAL_VALUE = re.compile(r"\n((?:Actual value|Received[a-z ]*): .*)")


class Failure(Value):
    cause: Cause
    message: str
    step: Step | None = None
    hook: str | None = None
    """It is the hook's name, `fixture` for pytest's set-up, or `cleanup` for a cleanup function or a teardown."""
    exception: str | None = None
    """It names the exception's class."""
    assertion: bool = False
    code: Place | None = None
    """This line of step code raised the exception."""

    @property
    def first_line(self) -> str:
        """Returns the message's first line. Playwright gives what the page showed on a later one, which is added."""
        line = self.message.partition("\n")[0].removeprefix("Message:").strip()
        actual = ACTUAL_VALUE.search(self.message)
        return f"{line} ({actual[1].strip()})" if actual else line

    def __str__(self) -> str:
        place = f"{self.step.type.title()} {self.step.text}" if self.step else self.hook
        return ": ".join(filter(None, [place, self.exception, self.first_line]))

    @property
    def is_in_setup(self) -> bool:
        """A hook failed that runs before the steps."""
        return self.hook == "fixture" or (self.hook or "").startswith("before_")

    @property
    def by_check(self) -> bool:
        """The test noticed something, as opposed to tripping on its way."""
        if self.assertion:
            return True
        if self.hook:
            comes_afterwards = self.hook == "cleanup" or self.hook.startswith("after_")
            return comes_afterwards and not DRIVER_ERRORS.match(self.exception or "")
        return self.step is not None and self.step.type == "then"

    @property
    def by_check_of_a_result(self) -> bool:
        """An assertion in a Given step only guards the set-up, which says nothing about the test's own checks."""
        return self.by_check and self.hook != "fixture" and not (self.step and self.step.type == "given")


ErrorType = Literal[
    "assertion_failure", "selector_not_found", "syntax_error", "browser_error", "timeout", "env_error", "unknown"
]
ERROR_TYPES: dict[str | None, ErrorType] = {
    "NoSuchElementException": "selector_not_found",
    "TimeoutException": "timeout",
    "SyntaxError": "syntax_error",
    "IndentationError": "syntax_error",
    "TabError": "syntax_error",
    "WebDriverException": "browser_error",
}


SKIP = "Skipped"
"""A failure with this for its exception holds the reason for a skip."""

LOST_BROWSER_ERRORS = (
    "InvalidSessionIdException",
    "MaxRetryError",
    "NoSuchWindowException",
    "ProtocolError",
    "WebDriverException",
)


class Run(Value):
    engine: Engine
    outcome: Outcome
    seconds: float
    failure: Failure | None = None
    in_doubt: bool = False
    """The page asked something that the fast engine's browser answers otherwise than Chrome."""
    own_browser: bool = False
    unusual_options: tuple[str, ...] = ()
    """For these Chrome options, the fast engine had to start a browser."""
    unwatched: str | None = None
    """It says why e2eval could not watch the test's browser, or one of them."""
    retried: tuple[Failure, ...] = ()
    """These are the failures of the earlier attempts, where the suite itself tries a scenario again."""

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASS

    @property
    def failed(self) -> bool:
        """The test ran and did not pass."""
        return self.outcome in (Outcome.FAIL, Outcome.TIMEOUT)

    @property
    def ending(self) -> Outcome | None:
        """Returns whether the test passed, failed or was skipped, or None if it could not be run."""
        if self.outcome is Outcome.ENV_ERROR:
            return None
        if self.failed:
            return Outcome.FAIL
        return self.outcome

    @property
    def cause(self) -> Cause | None:
        return self.failure.cause if self.failure else None

    @property
    def skip_reason(self) -> str | None:
        """Returns why the test was skipped, if it or its runner says."""
        if self.outcome is Outcome.SKIPPED and self.failure and self.failure.exception == SKIP:
            return self.failure.first_line
        return None

    @property
    def outage(self) -> bool:
        """The machinery broke, so the job is still to be done."""
        return self.cause in (Cause.BROWSER, Cause.APPLICATION, Cause.RUNNER)

    @property
    def may_have_lost_its_browser(self) -> bool:
        """It failed as it would if its browser had been lost a moment before."""
        return self.failure is not None and self.failure.exception in LOST_BROWSER_ERRORS

    @property
    def error_type(self) -> ErrorType | None:
        """Returns the original evaluator's coarse class of the failure."""
        if self.failure is None:
            return None
        if self.outcome is Outcome.TIMEOUT:
            return "timeout"
        if self.outcome is Outcome.ENV_ERROR:
            return "env_error"
        if self.failure.assertion:
            return "assertion_failure"
        return ERROR_TYPES.get(self.failure.exception, "unknown")
