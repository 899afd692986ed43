"""This module words what users are told when our own code fails on one job or one test."""

import traceback

from scoring.model.values import storable

MOST_FRAMES = 4


def crash_reason(doing: str, error: BaseException) -> str:
    """Returns a message that holds the end of the traceback, for a bug report."""
    frames = traceback.extract_tb(error.__traceback__)[-MOST_FRAMES:]
    places = " < ".join(f"{frame.name}:{frame.lineno}" for frame in reversed(frames))
    what = traceback.format_exception_only(error)[0].strip()[:500]
    return storable(f"e2eval failed while {doing}, and set that aside. Please report this: {what} (in {places})")
