"""What a run's log says, without running anything. The run may be going meanwhile."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

import anyio

from actors.state import State
from e2eval.errors import InputError, plain_errors
from e2eval.inputs.text import read_text, unix_lines
from e2eval.reports.files import write_reports
from e2eval.reports.reported import Reported
from e2eval.results import results_of
from e2eval.run_folder import is_running, owned, read_state, require_log
from sandbox.application import read_application
from sandbox.project import project_digest, survey_project
from scoring.inventory import Application, Inventory, Test
from scoring.report.tests import TestReport

T = TypeVar("T")


class Inspection(NamedTuple):
    reported: Reported
    is_running: bool


def looked_up(folder: Path, look: Callable[[State], T]) -> T:
    async def read() -> T:
        async with read_state(folder) as state:
            return look(state)

    return anyio.run(read)


def inspect_run(folder: Path) -> Inspection:
    return looked_up(folder, lambda state: _inspection(folder, state))


def rewrite_reports(folder: Path) -> Inspection:
    """The log is read under the lock, so that a run that ends meanwhile has the last word."""

    def rewrite(state: State) -> Inspection:
        inspection = _inspection(folder, state)
        write_reports(output, inspection.reported.run, state)
        return inspection

    require_log(folder)
    output = owned(folder)
    with plain_errors(folder), output.writing():
        return looked_up(folder, rewrite)


def _inspection(folder: Path, state: State) -> Inspection:
    running = is_running(folder)
    return Inspection(Reported.of(folder, results_of(folder, state), state), running)


def report_on(folder: Path, wanted: str) -> TestReport:
    """A test's score depends on its own project alone, so a large run need not all be scored."""

    def report(state: State) -> TestReport:
        test = find_test(state.current.inventory, wanted)
        evaluation = results_of(folder, state, project_id=test.project_id)
        return next(found for found in evaluation.tests if found.record_key == test.record_key)

    return looked_up(folder, report)


def find_test(inventory: Inventory, wanted: str) -> Test:
    exact = [test for test in inventory.tests if test.record_key == wanted]
    found = exact or [test for test in inventory.tests if test.record_key.endswith((f"::{wanted}", f".{wanted}"))]
    if len(found) == 1:
        return found[0]
    problem = f"{len(found)} tests end in {wanted!r}" if found else f"The run has no test {wanted!r}"
    raise InputError(f"{problem}. Give a whole key, such as {(found or inventory.tests)[0].record_key}.")


def require_unchanged(application: Application, tests: Iterable[Test], output: Path) -> None:
    """Applications, and a project's tests, run from their folder and not from the log."""
    folder = Path(application.folder)
    if not (folder.is_dir() and _is_as_it_was(application, tests, output)):
        raise InputError(
            f"{folder} has changed or gone since the run, if only by a new file. Run it again with --resume."
        )


def _is_as_it_was(application: Application, tests: Iterable[Test], output: Path) -> bool:
    folder = Path(application.folder)
    if not application.is_served:
        return (found := read_application(folder)) is not None and found.digest == application.digest
    files = {path: text for test in tests for path, text in test.behave_project.files.items()}
    if any(unix_lines(read_text(folder / path)) != text for path, text in files.items()):
        return False
    return not application.digest or application.digest == project_digest(folder, survey_project(folder, output))
