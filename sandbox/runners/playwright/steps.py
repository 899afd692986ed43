"""Reports a test's steps from the lines that it comes to. `scoring/analysis/function_steps.py` has divided them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...protocol import StepData
from ..base import Listener
from .listing import Place


class Steps:
    def __init__(self, listener: Listener, function: dict[str, Any] | None, project: Path) -> None:
        """Code that we cannot parse has no function, and runs without steps."""
        self._listener = listener
        self._function = function
        self._file = str(project / function["file"]) if function else None
        self._current: StepData | None = None
        self._is_in_the_test = False
        self.last: StepData | None = None
        """This is the step that began last."""

    def begin_set_up(self) -> None:
        if self._function and not (self._current and self.is_set_up(self._current)):
            self._begin(self._function["steps"][0])

    def begin_test(self) -> None:
        self.begin_set_up()
        self._is_in_the_test = True

    def come_to(self, places: Iterable[Place]) -> None:
        step = self.step_at(places) if self._is_in_the_test else None
        if step and step is not self._current:
            self._begin(step)

    def end(self, *, has_passed: bool) -> None:
        self._is_in_the_test = False
        if self._current and has_passed:
            self._listener.passed()
        self._end_step()

    def step_at(self, places: Iterable[Place]) -> StepData | None:
        """The last line decides. A helper is declared before its call, and `test.step` opens before its body."""
        if self._function is None:
            return None
        lines = sorted((place["line"] for place in places if place["file"] == self._file), reverse=True)
        for line in lines:
            for step, (first, last) in zip(self._function["steps"][1:], self._function["spans"], strict=True):
                if first <= line <= last:
                    found: StepData = step
                    return found
        return None

    def is_set_up(self, step: StepData) -> bool:
        return self._function is not None and step is self._function["steps"][0]

    def _begin(self, step: StepData) -> None:
        self._end_step()
        self._current = self.last = step
        self._listener.before_step(step)

    def _end_step(self) -> None:
        if self._current:
            step, self._current = self._current, None
            self._listener.after_step(step)
