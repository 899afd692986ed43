"""What a run's log says, without running anything. The run may be going meanwhile."""

from pathlib import Path
from typing import NamedTuple

import anyio

from actors.planning import score
from e2eval.reports.files import write_reports
from e2eval.run_folder import is_running, read_state
from scoring.report.evaluation import Evaluation


class Inspection(NamedTuple):
    evaluation: Evaluation
    is_running: bool


def inspect_run(folder: Path, *, write: bool = False) -> Inspection:
    async def inspect() -> Inspection:
        async with read_state(folder) as state:
            running, evaluation = is_running(folder), score(state, state.budgets_spent)
            if write:
                write_reports(folder, evaluation, state)
            return Inspection(evaluation, running)

    return anyio.run(inspect)
