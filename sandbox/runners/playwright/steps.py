"""Reports a test's steps from the lines that it comes to."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...protocol import JobOrder, StepData
from ..base import Listener, steps_by_line
from .listing import ListedTest, Place


class Steps:
    def __init__(self, listener: Listener, file: str, by_line: dict[int, StepData], set_up: StepData | None) -> None:
        self._listener = listener
        self._file = file
        self._by_line = by_line
        self.set_up = set_up
        """This step stands for the hooks and fixtures of a test that has no Gherkin."""
        self._current: StepData | None = None
        self._is_in_the_test = False
        self.last: StepData | None = None
        """This is the step that began last."""

    def begin_set_up(self) -> None:
        if self.set_up and self._current is not self.set_up:
            self._begin(self.set_up)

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
        lines = [place["line"] for place in places if place["file"] == self._file and place["line"] in self._by_line]
        return self._by_line[max(lines)] if lines else None

    def _begin(self, step: StepData) -> None:
        self._end_step()
        self._current = self.last = step
        self._listener.before_step(step)

    def _end_step(self) -> None:
        if self._current:
            step, self._current = self._current, None
            self._listener.after_step(step)


def steps_for(job: JobOrder, own: Sequence[ListedTest], project: Path, listener: Listener) -> Steps:
    """`scoring/analysis/function_steps.py` has divided a function into steps. Code that it cannot parse has none."""
    scenario = own[-1]["scenario"] if own else None
    if scenario:
        return Steps(listener, own[-1]["file"], steps_by_line(scenario["steps"], scenario["spans"]), None)
    function = job["details"].get("function")
    if function is None:
        return Steps(listener, "", {}, None)
    set_up, *steps = function["steps"]
    return Steps(listener, str(project / function["file"]), steps_by_line(steps, function["spans"]), set_up)
