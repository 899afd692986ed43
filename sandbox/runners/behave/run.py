"""Runs Behave in this process and gives its result as data. Its exit code alone proves nothing."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from behave import model, runner
from behave.__main__ import main as behave_main

from ...protocol import FailureData, JobOrder, Report, StepData
from ...system.python_commands import run_as_main
from ..base import Listener
from ..failures import failed_report, failure_of
from .scenarios import Scenarios

# Nobody reads its output, and Behave would hold all of it in memory.
QUIET = ("--format=null", "--no-summary", "--no-snippets", "--no-capture", "--no-capture-stderr", "--no-logcapture")


class BehaveRun:
    def __init__(self, job: JobOrder, project: Path, listener: Listener) -> None:
        self._job = job
        self._project = project
        self._listener = listener
        self._failure: FailureData | None = None
        self._retried: list[FailureData] = []
        self._step: StepData | None = None
        self._scenarios: list[Any] = []
        self._all = Scenarios(project)
        self._is_in_an_earlier_scenario = False
        self._is_in_an_earlier_file = False

    def run(self) -> Report:
        self._watch(model.Step, "run", self._run_step)
        self._watch(model.Scenario, "run", self._run_scenario)
        self._watch(model.ScenarioOutline, "run", self._run_outline)
        self._watch(model.Feature, "run", self._run_feature)
        self._watch(runner.Runner, "load_hooks", self._load_hooks)
        self._watch(runner.Runner, "run", self._run_all)
        self._watch(runner.Context, "_do_cleanups", self._run_cleanups)
        exit_code = None
        try:
            exit_code = self._start_behave()
        except BaseException as error:  # noqa: BLE001 - step code may raise anything, SystemExit included
            self._stopped_by(error)
        return self._outcome(exit_code) | {"retried": self._retried}

    def _start_behave(self) -> object:
        hosting = self._job["hosting"]
        feature = self._job["file"]
        if hosting is None:
            return behave_main([*QUIET, str(self._project / feature)])
        for kind in vars(model).values():
            if hasattr(kind, "should_run_with_tags"):
                kind.should_run_with_tags = lambda *_: True  # the scenario has been chosen, perhaps by other tags
        self._watch(runner.Runner, "setup_paths", self._find_steps)
        files = [place["file"] for place in self._job["earlier"]]
        if not self._job["is_suite_run"]:
            files.append(feature)
        try:
            run_as_main([*hosting["launcher"], *dict.fromkeys(files)])
        except SystemExit as ending:
            return ending.code or 0
        return 0

    def _outcome(self, exit_code: object) -> Report:
        if self._failure:
            return failed_report(self._failure)
        if self._job["is_suite_run"] and self._all.noted:
            return {"outcome": "pass"}
        if any(earlier.get("outcome") == "fail" for earlier in self._all.noted) and exit_code == 1:
            exit_code = 0  # that says nothing about this scenario
        ran = [scenario for scenario in self._scenarios if scenario.status.name == "passed"]
        if exit_code == 0 and ran and len(ran) == len(self._scenarios):
            return {"outcome": "pass"}
        unfinished: FailureData = {"cause": "unfinished", "message": "Behave did not run the scenario to its end."}
        return {"outcome": "skipped" if exit_code == 0 else "fail", "failure": unfinished}

    @staticmethod
    def _watch(owner: type, name: str, around: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: around(original, *args, **kwargs))

    def _find_steps(self, setup_paths: Callable[..., None], behave_runner: Any) -> None:
        """Looks for the steps where a run of the whole suite would, which need not be nearest to this feature."""
        features = behave_runner.config.paths
        behave_runner.config.paths = [self._job["base"]]
        setup_paths(behave_runner)
        behave_runner.config.paths = features
        behave_runner.config.stop = False  # every chosen scenario is to have an outcome

    def _run_all(self, run: Callable[..., bool], behave_runner: Any) -> bool:
        try:
            return run(behave_runner)
        except Exception as error:  # Behave would print some of these and keep the exception to itself
            self._stopped_by(error)
            raise

    def _stopped_by(self, error: BaseException) -> None:
        """Once scenarios run, Behave catches the test's exceptions, so one that gets here is Behave's or ours."""
        if not (self._scenarios or self._all.noted):
            self._fail("loading", error)
        elif isinstance(error, Exception):
            self._fail("runner", error)
        else:
            self._fail("unfinished", error)

    def _run_feature(self, run: Callable[..., bool], feature: Any, behave_runner: Any) -> bool:
        if self._job["earlier"]:
            is_own_file = self._all.file_of(feature) == self._job["file"]
            self._is_in_an_earlier_file = self._job["is_suite_run"] or not is_own_file
        try:
            return run(feature, behave_runner)
        finally:
            self._is_in_an_earlier_file = False

    def _run_outline(self, run: Callable[..., bool], outline: Any, behave_runner: Any) -> bool:
        self._all.note_rows(outline)
        return run(outline, behave_runner)

    def _run_earlier(self, run: Callable[..., bool], scenario: Any, behave_runner: Any) -> bool:
        self._is_in_an_earlier_scenario = True
        has_failed = run(scenario, behave_runner)
        self._is_in_an_earlier_scenario = False
        self._all.note_ending(scenario)
        self._listener.after_earlier_scenario(self._all.noted)
        return has_failed

    def _run_scenario(self, run: Callable[..., bool], scenario: Any, behave_runner: Any) -> bool:
        """Behave's own `file:line` falls back to the nearest scenario, so the choice is made here."""
        place = self._all.place_of(scenario)
        own = self._job["scenario"]
        if place != own and self._all.is_among(scenario, self._job["earlier"]):
            return self._run_earlier(run, scenario, behave_runner)
        is_own = own is None or (place["line"], place["row"]) == (own["line"], own["row"])
        if self._is_in_an_earlier_file or not is_own:
            scenario.mark_skipped()
            return False
        if any(scenario is earlier for earlier in self._scenarios):  # the suite retries it
            if self._failure:
                self._retried.append(self._failure)
            self._failure = None
        elif scenario.should_run(behave_runner.config):
            self._scenarios.append(scenario)
        return run(scenario, behave_runner)

    def _run_step(self, run: Callable[..., bool], step: Any, *args: Any, **kwargs: Any) -> bool:
        if self._is_in_an_earlier_scenario:
            return run(step, *args, **kwargs)
        if self._step:  # a nested step, by execute_steps
            keep_going = run(step, *args, **kwargs)
            self._nested_error = step.exception
            return keep_going
        current = StepData(type=step.step_type, text=step.name, line=step.line)
        self._step = current
        self._listener.before_step(current)
        self._nested_error = None
        keep_going = run(step, *args, **kwargs)
        if step.status.name == "undefined" and not self._failure:
            self._failure = {"cause": "undefined_step", "message": "No definition matches.", "step": current}
        elif not keep_going:
            # execute_steps turns whatever a nested step raised into an AssertionError.
            self._fail("step", self._nested_error or step.exception or RuntimeError(step.status.name))
        self._step = None
        if not self._failure and self._is_the_last(step):
            self._listener.passed()
        self._listener.after_step(current)
        return keep_going

    def _is_the_last(self, step: Any) -> bool:
        steps = [found for scenario in self._scenarios for found in scenario.all_steps]
        return bool(steps) and step is steps[-1]

    def _load_hooks(self, load: Callable[..., None], behave_runner: Any) -> None:
        load(behave_runner)
        for name, hook in list(behave_runner.hooks.items()):
            if name.startswith(("before_", "after_")) and callable(hook):
                behave_runner.hooks[name] = self._watched_hook(name, hook)

    def _watched_hook(self, name: str, hook: Callable[..., None]) -> Callable[..., None]:
        @wraps(hook)
        def watched(*args: Any) -> None:
            try:
                hook(*args)
            except Exception as error:
                self._fail("hook", error, hook=name)
                raise

        return watched

    def _run_cleanups(self, run: Callable[..., None], context: Any) -> None:
        """A fixture's teardown is a cleanup too. Behave raises their first error, unless the suite tells it not to."""
        try:
            run(context)
        except Exception as error:
            self._fail("hook", error, hook="cleanup")
            raise

    def _fail(self, cause: str, error: BaseException, hook: str | None = None) -> None:
        """The first failure is the one that counts; later ones tend to follow from it."""
        if not (self._is_in_an_earlier_scenario or self._is_in_an_earlier_file):
            if not self._failure:
                self._failure = failure_of(cause, error, self._project, self._step, hook)
            self._listener.failed()
