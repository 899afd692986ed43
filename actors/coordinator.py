"""The coordinator is the one actor that writes the log. It commits answers, folds them, plans and dispatches."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

import anyio
from pydantic_core import PydanticSerializationError

from actors.jobs import Job, Lane
from actors.log.events import Answer, AnyAnswer, Event, JobDeferred, Settled
from actors.log.state import State
from actors.planning.bundles import bundled
from actors.planning.ordering import fair_order
from actors.planning.plan import Subject, plan, revised_start
from bus.actor import Crash
from bus.broker import Bus, receive_batch
from bus.budget import Stopwatch
from bus.journal import Journal
from bus.limits import Backlog
from bus.log import is_lack_of_room
from scoring.model.crashes import crash_reason
from scoring.model.inventory import Test

# Analysis is quick, so many are let through at once and their answers share a commit.
ANALYSES_IN_FLIGHT = 32
BROWSER_LANES = (Lane.BASELINES, Lane.RERUNS, Lane.COVERAGE, Lane.CONTROLS, Lane.MUTANTS, Lane.PICTURES)
TIMED_LANES = {
    "--runtime-budget": (Lane.BASELINES, Lane.RERUNS, Lane.COVERAGE),
    "--mutation-budget": (Lane.CONTROLS, Lane.MUTANTS, Lane.PICTURES),
}
# A large run is planned in slices of so many seconds, so that its work starts at once.
PLANNING_SLICE = 0.2


class Count(NamedTuple):
    finished: int
    known: int


@dataclass(frozen=True)
class Progress:
    """Counts the jobs of this start so far. Each message replaces the one before, so any may be missed."""

    lanes: dict[str, Count]


@dataclass(frozen=True)
class TestSettled:
    """The test has no job left that can be done."""

    test: Test


@dataclass(frozen=True)
class Notice:
    """Carries something that the user should hear at once, rather than at the end."""

    text: str


@dataclass
class OpenJob:
    job: Job
    open_in_its_slot: set[str]
    """These are the keys of the unanswered jobs that start with this one. They all have the same set."""
    ranks: set[int] = field(default_factory=set)
    """These are the ranks of the subjects that need the job.

    Identical tests share their jobs, and all tests share their project's.
    """


class Coordinator:
    def __init__(
        self,
        bus: Bus,
        journal: Journal[State, Event],
        *,
        workers: int,
        model_calls: int,
        stopwatches: Mapping[str, Stopwatch],
    ) -> None:
        """The keys of `stopwatches` are flags from TIMED_LANES."""
        self._bus = bus
        self._journal = journal
        self._stopwatches = stopwatches
        self._answers = bus.subscribe(Answer, Crash)
        self._subjects: list[Subject] = []
        self._open: dict[str, OpenJob] = {}
        self._open_by_rank: Counter[int] = Counter()
        self._backlog = Backlog[Job](
            {(Lane.ANALYSIS,): ANALYSES_IN_FLIGHT, (Lane.MODEL,): model_calls, BROWSER_LANES: workers}
        )
        self.budgets_spent: list[str] = []
        self.jobs_run = 0

    async def record(self, events: Sequence[Event]) -> None:
        await self._journal.record(events)

    async def run(self, last_jobs: Callable[[State], list[Job]] | None = None) -> None:
        """Works until nothing may start and nothing is in flight. Cancelling loses only the jobs in flight.

        `last_jobs` gives the jobs that depend on the whole run's results.
        """
        with self._answers:
            await self._work()
            while revised := revised_start(self._journal.state):
                await self.record([revised])
                self._open_by_rank.clear()
                for job in self._open.values():  # those that a budget has stopped
                    job.ranks.clear()
                await self._work()
            if last_jobs:
                self._add(last_jobs(self._journal.state))
                await self._work_off(deque())

    async def _work(self) -> None:
        self._subjects = fair_order(self._journal.state.current)
        is_settled = [bool(self._journal.state.answer(self._settled_key(rank))) for rank in range(len(self._subjects))]
        await self._work_off(deque(sorted(range(len(is_settled)), key=is_settled.__getitem__)))

    async def _work_off(self, unplanned: deque[int]) -> None:
        while True:
            deadline = anyio.current_time() + PLANNING_SLICE
            while unplanned and anyio.current_time() < deadline:
                self._plan([unplanned.popleft()])
            self._dispatch()
            if not (unplanned or self._backlog.in_flight):
                return
            messages = []
            longest_wait = PLANNING_SLICE / 10 if unplanned else None
            with anyio.move_on_after(longest_wait):
                messages = await receive_batch(self._answers)
            await self._take_answers([_answer_in(message) for message in messages])

    async def _commit(self, answers: list[AnyAnswer]) -> None:
        """An answer that the log cannot hold costs only its own job."""
        try:
            await self.record(answers)
        except PydanticSerializationError as error:
            if len(answers) == 1:
                await self.record([_set_aside(self._open[answers[0].key].job, error)])
                return
            for answer in answers:
                await self._commit([answer])

    async def _take_answers(self, answers: list[AnyAnswer]) -> None:
        await self._commit(answers)
        done = [self._close_job(answer) for answer in answers]
        self._plan({rank for closed in done if closed.job.leads_on for rank in closed.ranks})
        settled = {rank for closed in done for rank in closed.ranks if not self._open_by_rank[rank]}
        start = self._journal.state.current.start
        await self.record([Settled(key=self._settled_key(rank), start=start) for rank in settled])
        for rank in sorted(settled):
            subject = self._subjects[rank]
            if isinstance(subject, Test):
                self._bus.publish(TestSettled(subject))
        lanes = self._backlog.lanes.items()
        self._bus.publish(Progress({name: Count(lane.finished, lane.added) for name, lane in lanes}))

    def _dispatch(self) -> None:
        for budget, stopwatch in self._stopwatches.items():
            if stopwatch.has_run_out:
                self._stop_lanes(budget, TIMED_LANES[budget])
        for job in self._backlog.take_ready():
            self._count_in_stopwatches(job, 1)
            self._bus.publish(job)

    def _plan(self, ranks: Iterable[int]) -> None:
        for rank in ranks:
            jobs = {job.key: job for job in plan(self._journal.state, self._subjects[rank])}
            self._add(jobs.values(), rank)
            for key in jobs:
                ranks_in_need = self._open[key].ranks
                if rank not in ranks_in_need:
                    ranks_in_need.add(rank)
                    self._open_by_rank[rank] += 1

    def _add(self, jobs: Iterable[Job], rank: int = 0) -> None:
        new_jobs = {job.key: replace(job, rank=rank) for job in jobs if job.key not in self._open}
        for together in bundled(new_jobs.values()):
            keys = {job.key for job in together}
            self._open |= {job.key: OpenJob(job, keys) for job in together}
            self._backlog.add(together[0].lane, *together, rank=rank)

    def _close_job(self, answer: Answer) -> OpenJob:
        done = self._open.pop(answer.key)
        done.open_in_its_slot.remove(answer.key)
        self._backlog.finish(done.job.lane, is_the_last=not done.open_in_its_slot)
        self._count_in_stopwatches(done.job, -1)
        self._open_by_rank.subtract(done.ranks)
        if isinstance(answer, JobDeferred) and answer.budget:
            self._stop_lanes(answer.budget, [done.job.lane])
        else:
            self.jobs_run += 1
        return done

    def _stop_lanes(self, budget: str, lanes: Iterable[Lane]) -> None:
        self._backlog.close(lanes)
        if budget not in self.budgets_spent:
            self.budgets_spent.append(budget)

    def _count_in_stopwatches(self, job: Job, change: int) -> None:
        for budget, stopwatch in self._stopwatches.items():
            if job.lane in TIMED_LANES[budget]:
                stopwatch.count(change)

    def _settled_key(self, rank: int) -> str:
        return self._journal.state.derived.keys.settled(self._subjects[rank])


def _answer_in(message: object) -> AnyAnswer:
    """A crash sets its job aside, unless it shows that nothing more can be written."""
    if not isinstance(message, Crash):
        return cast(AnyAnswer, message)
    if is_lack_of_room(message.error):
        raise message.error
    return _set_aside(cast(Job, message.request), message.error)


def _set_aside(job: Job, error: Exception) -> JobDeferred:
    reason = crash_reason(f"doing the job {type(job).__name__}", error)
    return JobDeferred(key=job.key, start=job.start, reason=reason)
