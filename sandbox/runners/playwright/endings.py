"""Turns the way in which Playwright says that a test has ended into a report."""

import re
from pathlib import Path
from typing import TypedDict

from ...protocol import FailureData, PlaceData, Report
from ..failures import LONGEST_MESSAGE, skipped_report
from .listing import ErrorData

EXPECTED_TO_FAIL = "Being marked `test.fail`, its failure would not fail the suite."
PASSED_UNEXPECTEDLY = ErrorData(name="Error", message="It is marked `test.fail`, but passed.", places=[])
NAME_OF_THE_ERROR = re.compile(r"^\w*Error: ")
BROWSER_CLOSED = re.compile("Target page, context or browser has been closed|Test ended")
TIMED_OUT = re.compile(r"Test timeout of \d+ms exceeded")


class Ending(TypedDict):
    id: str
    status: str
    expected_status: str
    errors: list[ErrorData]
    reason: str
    """This says why it was skipped."""
    variables: dict[str, str]


def report_of(ending: Ending, project: Path) -> Report:
    if ending["status"] == "skipped":
        return skipped_report(ending["reason"])
    if ending["status"] == ending["expected_status"] == "failed":
        return skipped_report(EXPECTED_TO_FAIL)
    if ending["status"] == ending["expected_status"]:
        return {"outcome": "pass"}
    failure = failure_of("step", telling_error(ending), project)
    if ending["status"] == "timedOut" and not failure["assertion"]:
        failure["exception"] = "TimeoutError"
    return {"outcome": "fail", "failure": failure}


def telling_error(ending: Ending) -> ErrorData:
    """The first error counts. But a test's timeout has no place, and is followed by the error of what was waiting."""
    errors = ending["errors"] or [PASSED_UNEXPECTEDLY]
    timeout = TIMED_OUT.match(errors[0]["message"])
    waiting = next((error for error in errors if error["places"]), None)
    if timeout is None or waiting is None:
        return errors[0]
    return waiting | {"message": BROWSER_CLOSED.sub(timeout[0], waiting["message"])}


def failure_of(cause: str, error: ErrorData, project: Path) -> FailureData:
    own = [place for place in error["places"] if Path(place["file"]).is_relative_to(project)]
    code = None
    if own:
        code = PlaceData(file=Path(own[0]["file"]).relative_to(project).as_posix(), line=own[0]["line"])
    message = NAME_OF_THE_ERROR.sub("", error["message"]).replace(f"{project}/", "")
    is_a_check = error.get("is_a_check", False) or error["name"] == "AssertionError"
    return {
        "cause": cause,
        "message": message.strip()[:LONGEST_MESSAGE],
        "step": None,
        "hook": None,
        "exception": "AssertionError" if is_a_check else error["name"],
        "assertion": is_a_check,
        "code": code,
    }
