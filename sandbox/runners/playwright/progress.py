"""Follows a job's tests as the hook tells of them, and says how the job has ended."""

from pathlib import Path
from typing import Any, cast

from ...protocol import FailureData, JobOrder, Report, ScenarioPlaceData, ScenarioRunData, env_error
from ..base import Listener
from ..failures import skipped_report
from .endings import Ending, failure_of, report_of, telling_error
from .listing import ErrorData, place_of
from .session import GLOBAL_SETUP, Details
from .steps import steps_for

NOT_LISTED = "Playwright does not select it, or has no test on that line."
UNFINISHED = "Playwright did not run the test to its end."


class Progress:
    def __init__(self, job: JobOrder, project: Path, listener: Listener) -> None:
        self._job = job
        self._project = project
        self._listener = listener
        self._details = cast(Details, job["details"])
        self._group = [test["id"] for test in self._details["own"]]
        self._steps = steps_for(job, self._details["own"], project, listener)
        self._earlier = {
            test["id"]: ScenarioRunData(place=place_of(test, project)) for test in self._details["earlier"]
        }
        self._unloaded = [
            self._as_unloaded(place) for place in job["earlier"] if place["file"] in self._details["unloaded"]
        ]
        self._running: str | None = None
        self._has_returned_well = False
        self._ending: Report | None = None
        self._retried: list[FailureData] = []
        self._trouble: Report | None = None
        self._last_output = ""
        self.has_ended_a_test = False
        self.variables: dict[str, str] = {}
        """This was the environment as the last test ended."""
        for test in (*self._details["earlier"], *self._details["own"][-1:]):
            if test["skip_reason"] is not None:
                self._note_skip(test["id"], skipped_report(test["skip_reason"]))
        self._tell_of_the_earlier()

    def hear(self, kind: str, value: Any) -> None:
        if kind == "began":
            self._begin(value)
        elif kind == "places":
            self._steps.come_to(value)
        elif kind == "returned":
            self._note_return(value)
        elif kind == "ended":
            self._end(value)
        elif kind == "broke":
            self._trouble = {"outcome": "fail", "failure": failure_of("loading", value, self._project)}

    def note_lost(self, message: str) -> None:
        self._trouble = env_error("runner", message)

    def note_output(self, line: str) -> None:
        self._last_output = line

    def report(self) -> Report:
        if self._details["set_up"]:
            return self._report_of_set_up(self._details["set_up"])
        if self._job["is_suite_run"]:
            return {"outcome": "pass"}
        if self._ending:
            return self._ending | {"retried": self._retried}
        if self._group:
            return self._trouble or self._unfinished()
        error = self._details["unloaded"].get(self._job["file"])
        if error:
            return {"outcome": "fail", "failure": failure_of("loading", error, self._project)}
        return skipped_report(NOT_LISTED)

    def _note_skip(self, test_id: str, report: Report) -> None:
        if test_id in self._earlier:
            self._note_earlier(test_id, report)
        else:
            self._ending = report

    def _note_earlier(self, test_id: str, report: Report) -> None:
        self._earlier[test_id] |= ScenarioRunData(outcome=report["outcome"], failure=report.get("failure"))

    def _begin(self, test_id: str) -> None:
        self._running = test_id
        self._has_returned_well = False
        if test_id not in self._group:
            return
        if self._ending and self._ending.get("failure") and test_id == self._group[0]:
            self._retried.append(cast(FailureData, self._ending["failure"]))
            self._ending = None
        if test_id == self._group[-1]:
            self._steps.begin_test()
        else:
            self._steps.begin_set_up()

    def _note_return(self, status: str) -> None:
        """The test's function is over, and no hook has tidied up yet."""
        self._has_returned_well = status == "passed"
        if self._running not in self._group:
            return
        if status not in ("passed", "skipped"):
            self._listener.failed()
        if self._running == self._group[-1] or not self._has_returned_well:
            self._steps.end(has_passed=self._has_returned_well)

    def _end(self, ending: Ending) -> None:
        self.has_ended_a_test = True
        self.variables = ending["variables"]
        report = report_of(ending, self._project)
        test_id = ending["id"]
        if test_id in self._earlier:
            self._note_earlier(test_id, report)
            self._tell_of_the_earlier()
        elif test_id in self._group and self._ending is None:
            if test_id == self._group[-1]:
                self._steps.end(has_passed=False)
                self._ending = self._placed(report, telling_error(ending))
            elif report["outcome"] == "fail":
                self._ending = _as_failed_set_up(report, "An earlier test of its serial group")

    def _placed(self, report: Report, error: ErrorData) -> Report:
        """Adds the step or the hook in which the test has failed."""
        failure = report.get("failure")
        if report["outcome"] != "fail" or failure is None:
            return report
        step = self._steps.step_at(error["places"]) or self._steps.last
        if self._has_returned_well:
            failure |= FailureData(cause="hook", hook="cleanup")
        elif step is None or step is self._steps.set_up:
            failure |= FailureData(cause="hook", hook="fixture")
        else:
            failure["step"] = step
        return report

    def _report_of_set_up(self, name: str) -> Report:
        if name == GLOBAL_SETUP:
            if self.has_ended_a_test:
                return {"outcome": "pass"}
            return _as_failed_set_up({"failure": {"message": self._last_output}}, GLOBAL_SETUP)
        for run in self._earlier.values():
            if run.get("outcome") == "fail":
                return _as_failed_set_up({"failure": run["failure"]}, f"The project `{name}`")
        if all("outcome" in run for run in self._earlier.values()):
            return {"outcome": "pass"}
        return self._trouble or self._unfinished()

    def _unfinished(self) -> Report:
        return {
            "outcome": "fail",
            "failure": {"cause": "unfinished", "message": f"{UNFINISHED} {self._last_output}".strip()},
        }

    def _tell_of_the_earlier(self) -> None:
        self._listener.after_earlier_scenario([*self._earlier.values(), *self._unloaded])

    def _as_unloaded(self, place: ScenarioPlaceData) -> ScenarioRunData:
        failure = failure_of("loading", self._details["unloaded"][place["file"]], self._project)
        return ScenarioRunData(place=place, outcome="fail", failure=failure)


def _as_failed_set_up(report: Report, what: str) -> Report:
    failure = report["failure"]
    assert failure
    message = f"{what} failed: {failure['message']}"
    return {"outcome": "fail", "failure": failure | FailureData(cause="hook", hook="fixture", message=message)}
