"""The one actor that writes the log: commit, fold, plan, dispatch."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from actors.events import Answer, AnyAnswer, Event
from actors.jobs import Job, Lane
from actors.planning import Subject, plan, plan_ahead, subjects
from actors.state import State
from bus.broker import Bus, receive_batch
from bus.journal import Journal
from bus.limits import Backlog

# Analysis is quick, so many are let through at once and their answers share a commit.
ANALYSES_IN_FLIGHT = 32
BROWSER_LANES = (Lane.BASELINES, Lane.RERUNS, Lane.COVERAGE, Lane.CONTROLS, Lane.MUTANTS)


class Count(NamedTuple):
    finished: int
    known: int


@dataclass(frozen=True)
class Progress:
    """The jobs of this start so far. Each message replaces the one before, so any may be missed."""

    lanes: dict[str, Count]


@dataclass(frozen=True)
class Notice:
    """Something that the user should hear at once, rather than at the end."""

    text: str


@dataclass
class OpenJob:
    job: Job
    waiting: dict[int, Subject] = field(default_factory=dict)
    """Identical tests share their jobs, and all tests share the planning of mutants."""


class Coordinator:
    def __init__(self, bus: Bus, journal: Journal[State, Event], *, workers: int, model_calls: int) -> None:
        self._bus, self._journal = bus, journal
        self._answers = bus.subscribe(Answer)
        self._open: dict[str, OpenJob] = {}
        self._backlog = Backlog[Job](
            {(Lane.ANALYSIS,): ANALYSES_IN_FLIGHT, (Lane.MODEL,): model_calls, BROWSER_LANES: workers}
        )

    async def run(self) -> None:
        """Until nothing is ready or in flight. Cancelling loses only the jobs in flight."""
        for job in plan_ahead(self._journal.state):
            self._open_job(job)
        self._plan(subjects(self._journal.state))
        with self._answers:
            while not self._backlog.is_empty:
                for job in self._backlog.take_ready():
                    self._bus.publish(job)
                answers = cast(list[AnyAnswer], await receive_batch(self._answers))
                await self._journal.record(answers)
                waiting: dict[int, Subject] = {}
                for done in (self._open.pop(answer.key) for answer in answers):
                    self._backlog.finish(done.job.lane)
                    waiting |= done.waiting
                self._plan(waiting.values())
                lanes = self._backlog.lanes.items()
                self._bus.publish(Progress({name: Count(lane.finished, lane.added) for name, lane in lanes}))

    def _plan(self, waiting: Iterable[Subject]) -> None:
        for subject in waiting:
            for job in plan(self._journal.state, subject):
                opened = self._open_job(job)
                if job.leads_on:
                    opened.waiting[id(subject)] = subject

    def _open_job(self, job: Job) -> OpenJob:
        if job.key not in self._open:
            self._open[job.key] = OpenJob(job)
            self._backlog.add(job.lane, job)
        return self._open[job.key]
