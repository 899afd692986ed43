"""Gives a run's results to its readers. A finished run's results change only when the user runs it again."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from actors.log.keys import CURRENT
from actors.log.state import State
from actors.planning.plan import score
from scoring.report.evaluation import Evaluation


def results_of(folder: Path, state: State, *, project_id: str | None = None) -> Evaluation:
    """The report that an earlier version of the scores wrote stands. Any other is worked out from the log.

    With a `project_id`, the report may lack the other projects.
    """
    if not state.is_unfinished and state.derived.keys.versions.scores != CURRENT.scores:
        with suppress(OSError, ValidationError):
            stored = Evaluation.model_validate_json((folder / "evaluation.json").read_bytes())
            if stored.complete and stored.run_id == state.current.run_id and stored.config == state.current.config:
                return stored
    return score(state, state.budgets_spent, project_id=project_id)
