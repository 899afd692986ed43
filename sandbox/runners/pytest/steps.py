"""Reports a test's steps: the statements of a test function, or the steps of a pytest-bdd scenario."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb
from types import FrameType
from typing import Any

import pytest

from ...protocol import StepData
from ..base import Listener, steps_by_line


class Steps:
    """Tells the listener when a step begins and ends."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.is_listening = False
        """The job's own test is under way."""
        self.is_undefined = False
        """No definition matches the step under way."""
        self._current: StepData | None = None

    def begin_set_up(self) -> None:
        self.is_listening = True

    @contextmanager
    def following(self) -> Iterator[None]:
        """Meanwhile, pytest calls the test."""
        yield

    def step_of(self, error: BaseException) -> StepData | None:
        """Returns None if the error was raised before or after the steps."""
        return self._current

    def hook_of(self, phase: str) -> str:
        """Names what failed in that phase of pytest's, where it was no step."""
        return "cleanup" if phase == "teardown" else "fixture"

    def end(self, *, has_passed: bool = False) -> None:
        if self._current:
            if has_passed:
                self._listener.passed()
            step, self._current = self._current, None
            self._listener.after_step(step)

    def _begin(self, step: StepData) -> None:
        self.end()
        self._current = step
        self._listener.before_step(step)


class ScenarioSteps(Steps):
    """This is a pytest plugin, too."""

    @pytest.hookimpl(optionalhook=True)
    def pytest_bdd_before_step(self, step: Any) -> None:
        if self.is_listening:
            self._begin(StepData(type=step.type, text=step.name, line=step.line_number))

    @pytest.hookimpl(optionalhook=True)
    def pytest_bdd_after_step(self, scenario: Any, step: Any) -> None:
        self.end(has_passed=step is scenario.steps[-1])

    @pytest.hookimpl(optionalhook=True)
    def pytest_bdd_step_func_lookup_error(self, step: Any) -> None:
        self.is_undefined = self.is_listening
        self.pytest_bdd_before_step(step)


class StatementSteps(Steps):
    """Follows the lines of the test function. `scoring/analysis/function_steps.py` has divided them into steps."""

    def __init__(self, listener: Listener, function: dict[str, Any]) -> None:
        super().__init__(listener)
        self._file: str = function["file"]
        self._name: str = function["name"]
        self._set_up, *steps = map(_step_data, function["steps"])
        self._by_line = steps_by_line(steps, function["spans"])
        self._last = steps[-1] if steps and not function["ends_in_a_loop"] else None
        self._with_lines: list[int] = function["with_lines"]
        self._line = 0
        self._frame: FrameType | None = None
        self._has_raised = False

    def begin_set_up(self) -> None:
        super().begin_set_up()
        self._frame = None
        self._line = 0
        self._begin(self._set_up)

    @contextmanager
    def following(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._note_call)
        try:
            yield
        finally:
            sys.settrace(before)

    def step_of(self, error: BaseException) -> StepData | None:
        """A `finally` or a `with` may have run other lines since, so the traceback decides."""
        for frame, line in walk_tb(error.__traceback__):
            if frame is self._frame:
                earlier = [number for number in self._by_line if number <= line]
                return self._by_line[max(earlier)] if earlier else self._set_up
        return None

    def hook_of(self, phase: str) -> str:
        """unittest's `setUp` and `tearDown` run within the call."""
        if phase == "call" and self._frame:
            return "cleanup"
        return super().hook_of(phase)

    def _note_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if code.co_name != self._name or not code.co_filename.endswith(self._file):
            return None
        self._frame = frame
        # Tracing has to stay on for that frame. For all other calls, this gives None at next to no cost.
        sys.settrace(getattr)
        return self._note_line

    def _note_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception":
            self._has_raised = not issubclass(argument[0], (StopIteration, StopAsyncIteration))
        elif event == "line":
            self._come_to(frame.f_lineno)
            self._has_raised = False
        return self._note_line

    def _come_to(self, line: int) -> None:
        """Python comes back to a `with` as its block ends. That, like a line after all steps, may close the browser."""
        step = self._by_line.get(line)
        if line in self._with_lines and line < self._line:
            step = None
        else:
            self._line = line
        if step is not self._current:
            self.end(has_passed=self._current is self._last and step is None and not self._has_raised)
            if step:
                self._begin(step)


def _step_data(step: dict[str, Any]) -> StepData:
    return StepData(type=step["type"], text=step["text"], line=step["line"])
