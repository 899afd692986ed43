"""Runs pytest in this process and gives its result as data. Its exit code alone proves nothing."""

import sys
from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path
from traceback import walk_tb
from typing import Any

import pytest

from ...protocol import FailureData, JobOrder, Report
from ..base import Listener
from ..failures import failed_report, failure_of, skipped_report
from .items import Items
from .options import Options, our_arguments
from .steps import ScenarioSteps, StatementSteps, Steps

Wrapper = Generator[None, Any, None]

NOT_COLLECTED = "pytest does not select it, or collects no test of that name."
UNFINISHED = "pytest did not run the test to its end."
EXPECTED_TO_FAIL = "Being marked xfail, its failure would not fail the suite."


class PytestRun:
    """This is a pytest plugin, too."""

    def __init__(self, job: JobOrder, project: Path, listener: Listener) -> None:
        self._job = job
        self._project = project
        self._listener = listener
        self._items = Items(project, job["earlier"], None if job["is_suite_run"] else job["scenario"])
        function = job["details"].get("function")
        self._steps: Steps = StatementSteps(listener, function) if function else ScenarioSteps(listener)
        self._ending: Report | None = None
        """It says how the test that is under way ends, if it does not pass."""
        self._own_ending: Report | None = None
        self._retried: list[FailureData] = []
        self._has_collected = False
        self._is_calling = False
        """A report that comes meanwhile is a subtest's."""

    def run(self) -> Report:
        assert self._job["hosting"]
        arguments = [*self._job["hosting"]["launcher"][2:], *our_arguments(), *self._items.files]
        sys.path.insert(0, str(self._project))  # as `python -m pytest` does
        sys.argv[:] = ["pytest", *arguments]
        try:
            pytest.main(arguments, plugins=[Options(), self._steps, self])
        except BaseException as error:  # noqa: BLE001 - a plugin or a conftest may raise anything
            self._could_not_load(error)
        return self._outcome() | {"retried": self._retried}

    def _outcome(self) -> Report:
        if self._own_ending:
            return self._own_ending
        if not self._has_collected or self._items.own_item:
            return {"outcome": "fail", "failure": {"cause": "unfinished", "message": UNFINISHED}}
        if self._job["is_suite_run"]:
            return {"outcome": "pass"}
        return skipped_report(NOT_COLLECTED)

    def _could_not_load(self, error: BaseException) -> None:
        self._own_ending = self._own_ending or self._loading_failure(error)

    def _loading_failure(self, error: BaseException) -> Report:
        """pytest wraps the error of a module or a conftest in one of its own."""
        while type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__cause__:
            error = error.__cause__
        if isinstance(error, pytest.UsageError):
            reason = str(error).rpartition("error: ")[2].partition("\n")[0].removesuffix(".")
            error = pytest.UsageError(f"{reason}. Correct --pytest-args, or install the plugin that pytest lacks.")
        return failed_report(failure_of("loading", error, self._project, None, None))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_parse(self) -> Wrapper:
        result = yield
        if result.excinfo:
            self._could_not_load(result.excinfo[1])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self) -> Wrapper:
        yield from self.pytest_cmdline_parse()

    def pytest_internalerror(self, excinfo: Any) -> None:
        self._could_not_load(excinfo.value)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        result = yield
        report = result.get_result()
        if report.passed:
            return
        error = report.call.excinfo.value
        ending = skipped_report(str(error)) if report.skipped else self._loading_failure(error)
        assert ending["failure"]
        outcome = "skipped" if report.skipped else "fail"
        if self._items.note_uncollected(collector.path, outcome, ending["failure"]):
            self._own_ending = ending

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        """It comes last, so that `-k`, `-m` and the project's own hooks have had their say."""
        yield
        items[:] = self._items.choose(items)
        self._has_collected = True
        if self._items.own_item:
            self._own_ending = None  # another class of its file may have failed to collect
        self._listener.after_earlier_scenario(self._items.noted)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self._ending = None
        result = yield
        if result.excinfo:
            return
        ending = self._ending or Report(outcome="pass")
        if item is self._items.own_item:
            self._own_ending = ending
        else:
            outcome = "fail" if ending["outcome"] == "env_error" else ending["outcome"]
            self._items.note_ending(item, outcome, ending.get("failure"))
            self._listener.after_earlier_scenario(self._items.noted)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> Wrapper:
        """A plugin that tries a test again comes here once more."""
        if item is self._items.own_item:
            if self._ending and self._ending["failure"]:
                self._retried.append(self._ending["failure"])
            self._steps.begin_set_up()
        self._ending = None
        yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: Any) -> Wrapper:
        self._is_calling = True
        with self._steps.following() if item is self._items.own_item else nullcontext():
            yield
        self._is_calling = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        """The first failure is the one that counts; later ones tend to follow from it."""
        result = yield
        report = result.get_result()
        if self._is_calling and not report.failed:
            return
        if self._ending is None or (self._ending["outcome"] == "skipped" and report.failed):
            self._ending = self._ending_of(report, call)
        if item is not self._items.own_item:
            return
        if report.failed:
            self._listener.failed()
        if not self._is_calling and (call.when == "call" or not report.passed):
            self._steps.end(has_passed=self._ending is None)

    def _ending_of(self, report: Any, call: Any) -> Report | None:
        if hasattr(report, "wasxfail"):
            return skipped_report(EXPECTED_TO_FAIL)
        if report.skipped:
            return skipped_report(str(call.excinfo.value))
        if report.passed:
            return None
        if call.excinfo is None:  # as with a strict xfail, or a plugin's soft assertions
            error: BaseException = AssertionError(str(report.longrepr))
        else:
            error = call.excinfo.value
        step = self._steps.step_of(error) if call.when == "call" else None
        if self._steps.is_undefined:
            return failed_report({"cause": "undefined_step", "message": "No definition matches.", "step": step})
        if step:
            failure = failure_of("step", error, self._project, step, None)
        else:
            failure = failure_of("hook", error, self._project, None, self._steps.hook_of(call.when))
        if isinstance(error, pytest.fail.Exception) or _is_a_missing_event(error):
            failure["assertion"] = True
        return failed_report(failure)


def _is_a_missing_event(error: BaseException) -> bool:
    """Says whether one of Playwright's `with page.expect_...` blocks has ended without its event."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    exits = (frame for frame in frames if frame.f_code.co_name in ("__exit__", "__aexit__"))
    return any("EventContextManager" in type(frame.f_locals.get("self")).__name__ for frame in exits)
