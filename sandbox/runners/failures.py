"""Turns an exception that a test raised into data."""

import errno
import importlib.util
from pathlib import Path
from traceback import walk_tb

from ..protocol import FailureData, PlaceData, Report, StepData

LONGEST_MESSAGE = 1000


def failure_of(cause: str, error: BaseException, project: Path, step: StepData | None, hook: str | None) -> FailureData:
    message = str(getattr(error, "msg", None) or error).partition("\nStacktrace:")[0].strip()
    if package := _missing_package(error):
        cause = "missing_package"
        message = f"The step code imports `{package}`, which is not installed."
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        cause = "runner"
    return {
        "cause": cause,
        "message": message[:LONGEST_MESSAGE],
        "step": None if hook else step,
        "hook": hook,
        "exception": type(error).__name__,
        "assertion": isinstance(error, AssertionError),
        "code": _place_in_step_code(error, project),
    }


def failed_report(failure: FailureData) -> Report:
    if failure["cause"] in ("missing_package", "runner"):
        return {"outcome": "env_error", "failure": failure}
    return {"outcome": "fail", "failure": failure}


def skipped_report(reason: str) -> Report:
    failure = FailureData(cause="unfinished", exception="Skipped", message=reason[:LONGEST_MESSAGE])
    return {"outcome": "skipped", "failure": failure}


def _place_in_step_code(error: BaseException, project: Path) -> PlaceData | None:
    """Returns the place of the innermost frame that is the test's own."""
    frames = [(Path(frame.f_code.co_filename).resolve(), line) for frame, line in walk_tb(error.__traceback__)]
    own = [(file, line) for file, line in frames if file.is_relative_to(project) and file.is_file()]
    if not own:
        return None
    file, line = own[-1]
    return PlaceData(file=file.relative_to(project).as_posix(), line=line)


def _missing_package(error: BaseException) -> str | None:
    """A module that an installed package lacks is the test's mistake, not the machine's."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        return None if importlib.util.find_spec(package) else package
    return None
