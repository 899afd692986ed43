"""Reads what a run's log says, without running anything. The run may be going meanwhile."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from actors.log.state import State
from e2eval.errors import InputError, plain_errors
from e2eval.files.text import read_text, unix_lines
from e2eval.reports.files import write_reports
from e2eval.reports.reported import Reported
from e2eval.run.event_loop import result_of
from e2eval.run.folder import is_running, owned, read_state, require_log
from e2eval.run.results import results_of
from sandbox.applications.content import application_in
from scoring.model.applications import Application
from scoring.model.inventory import Inventory, Test
from scoring.report.tests import TestReport

T = TypeVar("T")


class RunStatus(NamedTuple):
    reported: Reported
    is_running: bool


def read_from_log(folder: Path, look: Callable[[State], T]) -> T:
    async def read() -> T:
        async with read_state(folder) as state:
            return look(state)

    return result_of(read)


def read_run(folder: Path) -> RunStatus:
    return read_from_log(folder, lambda state: _status_of(folder, state))


def rewrite_reports(folder: Path) -> RunStatus:
    """The log is read under the lock, so that a run that ends meanwhile has the last word."""

    def rewrite(state: State) -> RunStatus:
        status = _status_of(folder, state)
        write_reports(output, status.reported.run, state)
        return status

    require_log(folder)
    output = owned(folder)
    with plain_errors(folder), output.writing():
        return read_from_log(folder, rewrite)


def _status_of(folder: Path, state: State) -> RunStatus:
    running = is_running(folder)
    return RunStatus(Reported.of(folder, results_of(folder, state), state), running)


def report_on(folder: Path, wanted: str) -> TestReport:
    """A test's score depends on its own project alone, so a large run need not all be scored."""

    def report(state: State) -> TestReport:
        test = find_test(state.current.inventory, wanted)
        evaluation = results_of(folder, state, project_id=test.project_id)
        return next(found for found in evaluation.tests if found.record_key == test.record_key)

    return read_from_log(folder, report)


def find_test(inventory: Inventory, wanted: str) -> Test:
    exact = [test for test in inventory.tests if test.record_key == wanted]
    found = exact or [test for test in inventory.tests if test.record_key.endswith((f"::{wanted}", f".{wanted}"))]
    found = found or [test for test in inventory.tests if test.record_key.endswith(f"-{wanted}")]
    if len(found) == 1:
        return found[0]
    if not inventory.tests:
        raise InputError("The run has no tests, since nothing had changed. Run it without --since.")
    if found:
        problem = f"{len(found)} tests end in {wanted!r}"
        example = found[0]
    else:
        problem = f"The run has no test {wanted!r}"
        example = inventory.tests[0]
    raise InputError(f"{problem}. Give a whole key, such as {example.record_key}.")


def require_unchanged(application: Application, tests: Iterable[Test], output: Path) -> None:
    """Applications, and a project's tests, run from their folder and not from the log."""
    folder = Path(application.folder)
    if not (folder.is_dir() and _is_as_it_was(application, tests, output)):
        raise InputError(
            f"{folder} has changed or gone since the run, if only by a new file. Run it again with --resume."
        )


def _is_as_it_was(application: Application, tests: Iterable[Test], output: Path) -> bool:
    folder = Path(application.folder)
    files = {path: text for test in tests if not test.is_record for path, text in test.project.files.items()}
    if any(unix_lines(read_text(folder / path)) != text for path, text in files.items()):
        return False
    return application_in(folder, application, output).digest == application.digest
