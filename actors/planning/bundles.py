"""Puts a test's runs under mutants into bundles, each of which one worker replays. Every run keeps its own job."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from math import ceil

from actors.jobs import MOST_IN_A_BUNDLE, Bundle, Job, RunMutant, Trial
from sandbox.targets import target_of
from scoring.model.runs import Engine

# A bundle starts and ends with a run that has no mutant on.
FEWEST_IN_A_BUNDLE = 2


def bundled(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    """Yields the jobs in lists that are to start together. Most lists have one job."""
    replayable = []
    for job in jobs:
        if isinstance(job, RunMutant) and _can_be_replayed(job):
            replayable.append(job)
        else:
            yield [job]
    for _, group in groupby(replayable, key=lambda job: (job.trial, job.plan)):
        of_one_test = list(group)
        count = ceil(len(of_one_test) / MOST_IN_A_BUNDLE)
        for first in range(count):
            yield _as_a_bundle(of_one_test[first::count])


def _as_a_bundle(jobs: list[RunMutant]) -> list[Job]:
    if len(jobs) < FEWEST_IN_A_BUNDLE:
        return list(jobs)
    bundle = Bundle(jobs[0].key, tuple(job.probe for job in jobs))
    return [replace(job, bundle=bundle) for job in jobs]


def suits_a_replay(trial: Trial) -> bool:
    """A server is part of what a test talks to, and a replay knows only the browser."""
    return trial.engine is Engine.FAST and not trial.application.is_served and not trial.after


def _can_be_replayed(job: RunMutant) -> bool:
    if not suits_a_replay(job.trial):
        return False
    mutant = job.plan.mutants[job.probe]
    return job.controls.first.answers is not None and not target_of(mutant).switch_on(mutant)
