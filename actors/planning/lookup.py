"""Looks jobs up in the state, and keeps those that it has no answer to."""

from collections import Counter
from typing import TypeVar

from actors.jobs import CheckStatically, Job
from actors.log.events import Answer, JobDeferred, StaticChecked
from actors.log.keys import Keys
from actors.log.state import State
from scoring.model.applications import Application
from scoring.model.inventory import Test
from scoring.model.runs import Run
from scoring.model.static_facts import StaticResult

A = TypeVar("A", bound=Answer)


class AnswerLookup:
    def __init__(self, state: State, keys: Keys | None = None) -> None:
        self.state = state
        self.keys = keys or state.derived.keys
        self.started = self.keys.started
        self.order = self.keys.order
        self.jobs: list[Job] = []
        """These jobs are ready to run, and not yet answered."""
        self.refused: list[Job] = []
        """A spent budget has kept these from running."""
        self.outages: list[str] = []
        """Says why other jobs could not be done in this start."""

    @property
    def pending(self) -> Counter[str]:
        """Counts the pending jobs by lane."""
        return Counter(job.lane.value for job in (*self.jobs, *self.refused)) + Counter(set_aside=len(self.outages))

    def ask(self, job: Job, kind: type[A]) -> A | None:
        answer = self.state.answer(job.key)
        if answer is None:
            self.jobs.append(job)
        elif isinstance(answer, JobDeferred) and answer.budget:
            self.refused.append(job)
        elif isinstance(answer, JobDeferred):
            self.outages.append(answer.reason)
        return answer if isinstance(answer, kind) else None

    def is_usable(self, run: Run) -> bool:
        """Says whether the run was free of an outage, and notes the outage if it was not."""
        if run.outage and run.failure:
            self.outages.append(run.failure.message)
        return not run.outage

    def application(self, project_id: str) -> Application | None:
        return self.state.snapshots.get(project_id) or self.started.inventory.applications.get(project_id)

    def static(self, test: Test) -> StaticResult | None:
        checked = self.ask(CheckStatically(self.keys.static(test), self.started.start, test), StaticChecked)
        return checked.result if checked else None


class PatchedLookup(AnswerLookup):
    """Looks up the jobs of the start's patched tests. What it has no answer to counts for the other lookup too."""

    def __init__(self, other: AnswerLookup) -> None:
        super().__init__(other.state, other.state.derived.keys_of_the_patched)
        self.jobs = other.jobs
        self.refused = other.refused
        self.outages = other.outages

    def application(self, project_id: str) -> Application | None:
        return self.state.patched_snapshots.get(project_id) or super().application(project_id)
