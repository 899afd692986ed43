"""Looks jobs up in the state, and keeps those that it has no answer to."""

from collections import Counter
from typing import TypeVar

from actors.events import Answer, JobDeferred, StaticChecked
from actors.jobs import CheckStatically, Job
from actors.state import State
from scoring.inventory import Test
from scoring.static.facts import StaticResult
from scoring.values import digest

A = TypeVar("A", bound=Answer)

# Part of the job's key. Raise it when a change of ours can alter the answers.
STATIC_VERSION = 4


class Asker:
    def __init__(self, state: State) -> None:
        self.state = state
        self.started = state.current
        self.jobs: list[Job] = []
        """Ready to run, and not yet answered."""
        self._refused: list[Job] = []
        self.outages: list[str] = []
        """Why other jobs could not be done in this start."""

    @property
    def pending(self) -> Counter[str]:
        """By lane."""
        return Counter(job.lane.value for job in (*self.jobs, *self._refused)) + Counter(set_aside=len(self.outages))

    def ask(self, job: Job, kind: type[A]) -> A | None:
        answer = self.state.answer(job.key)
        if answer is None:
            self.jobs.append(job)
        elif isinstance(answer, JobDeferred) and answer.budget:
            self._refused.append(job)
        elif isinstance(answer, JobDeferred):
            self.outages.append(answer.reason)
        return answer if isinstance(answer, kind) else None

    def static_key(self, test: Test) -> str:
        return digest("static", STATIC_VERSION, self.started.interpreter, test.behave_project.digest, test.location)

    def static(self, test: Test) -> StaticResult | None:
        checked = self.ask(CheckStatically(self.static_key(test), self.started.start, test), StaticChecked)
        return checked.result if checked else None
