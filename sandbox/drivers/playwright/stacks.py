"""Spares Playwright's client the source code of the whole stack, which some versions read at every call."""

import inspect
import sys
from types import FrameType


def make_stacks_cheap() -> None:
    """It only uses each frame and its place. Under pytest, the rest takes longer than the browser does."""
    real_stack = inspect.stack

    def stack(context: int = 1) -> list[inspect.FrameInfo]:
        frame: FrameType | None = sys._getframe(1)
        assert frame
        if not frame.f_globals.get("__name__", "").startswith("playwright."):
            return real_stack(context)[1:]
        found = []
        while frame:
            code = frame.f_code
            found.append(inspect.FrameInfo(frame, code.co_filename, frame.f_lineno, code.co_name, None, None))
            frame = frame.f_back
        return found

    inspect.stack = stack
