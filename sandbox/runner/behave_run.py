"""Runs Behave in this process and gives its result as data. Its exit code alone proves nothing."""

import errno
import importlib.util
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from traceback import walk_tb
from typing import Any

from behave import model, runner
from behave.__main__ import main as behave_main

from .protocol import Failure, Place, Report, Step

LONGEST_MESSAGE = 1000
# Nobody reads it, and Behave would hold all of it in memory.
KEEP_NO_OUTPUT = ("--no-capture", "--no-capture-stderr", "--no-logcapture")


class BehaveRun:
    def __init__(
        self, before_step: Callable[[Step], None], after_step: Callable[[Step], None], failed: Callable[[], None]
    ) -> None:
        self._before_step, self._after_step, self._failed = before_step, after_step, failed
        self._failure: Failure | None = None
        self._step: Step | None = None
        self._scenarios: list[Any] = []

    def run(self, project: Path, scenarios: list[str]) -> Report:
        self._project = project
        self._watch(model.Step, "run", self._run_step)
        self._watch(model.Scenario, "run", self._run_scenario)
        self._watch(runner.Runner, "load_hooks", self._load_hooks)
        self._watch(runner.Runner, "run", self._run_all)
        exit_code = None
        try:
            exit_code = behave_main(
                [
                    "--format=null",
                    "--no-summary",
                    "--no-snippets",
                    *KEEP_NO_OUTPUT,
                    *(str(project / s) for s in scenarios),
                ]
            )
        except BaseException as error:  # noqa: BLE001 - step code may raise anything, SystemExit included
            self._stopped_by(error)

        if self._failure:
            blameless = self._failure["cause"] in ("missing_package", "runner")
            return {"outcome": "env_error" if blameless else "fail", "failure": self._failure}
        ran = [scenario for scenario in self._scenarios if scenario.status.name == "passed"]
        if exit_code == 0 and ran and len(ran) == len(self._scenarios):
            return {"outcome": "pass"}
        unfinished: Failure = {"cause": "unfinished", "message": "Behave did not run the scenario to its end."}
        return {"outcome": "skipped" if exit_code == 0 else "fail", "failure": unfinished}

    @staticmethod
    def _watch(owner: type, name: str, around: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: around(original, *args, **kwargs))

    def _run_all(self, run: Callable[..., bool], behave_runner: Any) -> bool:
        try:
            return run(behave_runner)
        except Exception as error:  # Behave would print some of these and keep the exception to itself
            self._stopped_by(error)
            raise

    def _stopped_by(self, error: BaseException) -> None:
        """Once scenarios run, Behave catches the test's exceptions, so one that gets here is Behave's or ours."""
        running = "runner" if isinstance(error, Exception) else "unfinished"
        self._fail(running if self._scenarios else "loading", error)

    def _run_scenario(self, run: Callable[..., bool], scenario: Any, behave_runner: Any) -> bool:
        if scenario.should_run(behave_runner.config):
            self._scenarios.append(scenario)
        return run(scenario, behave_runner)

    def _run_step(self, run: Callable[..., bool], step: Any, *args: Any, **kwargs: Any) -> bool:
        if self._step:  # a nested step, by execute_steps
            keep_going = run(step, *args, **kwargs)
            self._nested_error = step.exception
            return keep_going
        current = self._step = Step(type=step.step_type, text=step.name, line=step.line)
        self._before_step(current)
        self._nested_error = None
        keep_going = run(step, *args, **kwargs)
        if step.status.name == "undefined" and not self._failure:
            self._failure = {"cause": "undefined_step", "message": "No definition matches.", "step": current}
        elif not keep_going:
            # execute_steps turns whatever a nested step raised into an AssertionError.
            self._fail("step", self._nested_error or step.exception or RuntimeError(step.status.name))
        self._step = None
        self._after_step(current)
        return keep_going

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

    def _fail(self, cause: str, error: BaseException, hook: str | None = None) -> None:
        """The first failure is the one that counts; later ones tend to follow from it."""
        message = str(getattr(error, "msg", None) or error).partition("\nStacktrace:")[0].strip()
        if package := _missing_package(error):
            cause, message = "missing_package", f"The step code imports `{package}`, which is not installed."
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            cause = "runner"
        self._failure = self._failure or {
            "cause": cause,
            "message": message[:LONGEST_MESSAGE],
            "step": None if hook else self._step,
            "hook": hook,
            "exception": type(error).__name__,
            "assertion": isinstance(error, AssertionError),
            "code": self._place_in_step_code(error),
        }
        self._failed()

    def _place_in_step_code(self, error: BaseException) -> Place | None:
        """The innermost frame that is the test's own."""
        frames = [(Path(frame.f_code.co_filename).resolve(), line) for frame, line in walk_tb(error.__traceback__)]
        own = [(file, line) for file, line in frames if file.is_relative_to(self._project)]
        return Place(file=own[-1][0].relative_to(self._project).as_posix(), line=own[-1][1]) if own else None


def _missing_package(error: BaseException) -> str | None:
    """A module that an installed package lacks is the test's mistake, not the machine's."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        return None if importlib.util.find_spec(package) else package
    return None
