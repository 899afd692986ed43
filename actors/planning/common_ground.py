"""Compares what the shards of a served application have found, and files one shard's answers under another's mirror.

A page with a token or a time in it gives each shard another mirror, and the keys of controls and coverage runs hash
that. An answer gets a new key only if it means the same there. Any other stays behind, and its job is pending.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from actors.jobs import Job, RunControl, RunCoverage
from actors.log.events import AnyAnswer, ControlRan, CoverageRan, SourceMirrored
from actors.log.state import State
from actors.planning.browser_runs import BrowserRuns
from actors.planning.first_runs import first_runs_of
from actors.planning.lookup import A, AnswerLookup
from actors.planning.projects import follow_project
from scoring.model.coverage import CoverageMap
from scoring.model.inventory import ScenarioPlace
from scoring.model.runs import Outcome
from scoring.scores.evidence import TestEvidence

# A control on today's date is made at most twice.
CONTROL_REPEATS = (0, 1)


class FirstEnding(NamedTuple):
    alone: Outcome
    needs: tuple[ScenarioPlace, ...]
    """The test ends otherwise after these scenarios."""


class CommonGround(NamedTuple):
    """It holds what one shard has found from the runs that every shard makes."""

    mirrored: SourceMirrored | None
    plan_digest: str | None
    coverage_map: CoverageMap | None
    endings: dict[str, FirstEnding]
    is_finished: bool

    @property
    def outages(self) -> int:
        return sum(ending.alone is Outcome.ENV_ERROR for ending in self.endings.values())


class NotingLookup(AnswerLookup):
    """It also keeps the jobs that have an answer."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.answered: list[tuple[Job, object]] = []

    def ask(self, job: Job, kind: type[A]) -> A | None:
        answer = super().ask(job, kind)
        if answer:
            self.answered.append((job, answer))
        return answer


def ground_of(state: State) -> CommonGround:
    tests = state.current.inventory.whole.tests
    lookup = NotingLookup(state)
    project = follow_project(lookup, tests[0].project_id)
    endings = {}
    for test in tests:
        first_runs = first_runs_of(AnswerLookup(state), test)
        if first_runs:
            needs = first_runs.after if first_runs.depends_on_order else ()
            endings[test.record_key] = FirstEnding(first_runs.alone.outcome, needs)
    return CommonGround(
        mirrored=next((answer for _, answer in lookup.answered if isinstance(answer, SourceMirrored)), None),
        plan_digest=project.plan.digest if project.plan else None,
        coverage_map=project.coverage_map,
        endings=endings,
        is_finished=project.application is not None and not lookup.pending,
    )


def answers_on(state: State, own: CommonGround, leader: CommonGround) -> Iterator[AnyAnswer]:
    """Gives the controls and coverage runs of the shard's own tests, with the keys that the leader's mirror gives."""
    if leader.mirrored is None:
        return
    mirror = leader.mirrored.result
    keys = state.derived.keys
    for test in state.current.inventory.tests:
        lookup = NotingLookup(state)
        BrowserRuns(lookup, TestEvidence(test, lookup.static(test))).follow()
        for job, answer in lookup.answered:
            if not isinstance(job, RunControl | RunCoverage) or job.trial.test != test:
                continue
            trial = replace(job.trial, mirror=mirror)
            if isinstance(job, RunControl) and isinstance(answer, ControlRan) and _is_to_be_filed(job, answer):
                # The key still hashes the shard's own plan, so it is found only if the leader has the same.
                for repeat in CONTROL_REPEATS:
                    if keys.control(job.trial, job.plan, job.clock_shift, repeat) == job.key:
                        yield answer.model_copy(update={"key": keys.control(trial, job.plan, job.clock_shift, repeat)})
            elif isinstance(job, RunCoverage) and isinstance(answer, CoverageRan):
                # The leader has made a survey run of every test itself, and its mutants rest on those.
                is_surveyed = job.trial.sources is not None and answer.run.passed
                if not (is_surveyed or job.has_passed) and own.coverage_map == leader.coverage_map:
                    yield answer.model_copy(update={"key": keys.coverage(trial, job.method)})


def _is_to_be_filed(job: RunControl, answer: ControlRan) -> bool:
    """Under a cap, the leader has made every control itself, and has chosen the mutants by those."""
    return not (job.plan.pool or answer.result.broken_by)
