"""What a run's log says, without running anything. The run may be going meanwhile."""

from pathlib import Path
from typing import NamedTuple

import anyio

from actors.planning import score
from e2eval.errors import InputError
from e2eval.reports.files import write_reports
from e2eval.reports.reported import Reported
from e2eval.run_folder import is_running, read_state
from scoring.inventory import Inventory, Test
from scoring.report.tests import TestReport


class Inspection(NamedTuple):
    reported: Reported
    is_running: bool


def inspect_run(folder: Path, *, write: bool = False) -> Inspection:
    async def inspect() -> Inspection:
        async with read_state(folder) as state:
            running, evaluation = is_running(folder), score(state, state.budgets_spent)
            if write:
                write_reports(folder, evaluation, state)
            return Inspection(Reported.of(folder, evaluation, state), running)

    return anyio.run(inspect)


def report_on(folder: Path, wanted: str) -> TestReport:
    """A test's score depends on its own project alone, so a large run need not all be scored."""

    async def report() -> TestReport:
        async with read_state(folder) as state:
            test = find_test(state.current.inventory, wanted)
            evaluation = score(state, project_id=test.project_id)
            return next(found for found in evaluation.tests if found.record_key == test.record_key)

    return anyio.run(report)


def find_test(inventory: Inventory, wanted: str) -> Test:
    exact = [test for test in inventory.tests if test.record_key == wanted]
    found = exact or [test for test in inventory.tests if test.record_key.endswith((f"::{wanted}", f".{wanted}"))]
    if len(found) == 1:
        return found[0]
    problem = f"{len(found)} tests end in {wanted!r}" if found else f"The run has no test {wanted!r}"
    raise InputError(f"{problem}. Give a whole key, such as {(found or inventory.tests)[0].record_key}.")
