"""An overview sums up a run in one line, to stand beside others."""

from collections.abc import Sequence
from statistics import fmean

from scoring.comparing.baseline import Snapshot
from scoring.model.values import Value
from scoring.scores.statistics import bootstrap_interval, wilson_interval


class Estimate(Value):
    """An estimate runs from 0 to 100, and comes with its 95% interval."""

    value: float
    interval: tuple[float, float] | None


class Overview(Value):
    complete: bool
    judge: str
    tests: int
    unscored: int
    critical: int
    score: Estimate | None
    passing: Estimate | None
    caught: Estimate | None
    """This is the share of mutants that some test's check killed."""


def overview_of(run: Snapshot) -> Overview:
    scores = [test.score for test in run.tests if test.score is not None]
    ran = [test for test in run.tests if test.attempts]
    return Overview(
        complete=run.complete,
        judge=run.judge,
        tests=len(run.tests),
        unscored=len(run.tests) - len(scores),
        critical=sum(bool(test.gates) for test in run.tests),
        score=mean_estimate(scores),
        passing=share(sum(test.passes == test.attempts for test in ran), len(ran)),
        caught=share(sum(map(len, run.caught.values())), sum(map(len, run.mutants.values()))),
    )


def mean_estimate(values: Sequence[float]) -> Estimate | None:
    if not values:
        return None
    return Estimate(value=fmean(values), interval=bootstrap_interval(values, fmean))


def share(part: float, whole: int) -> Estimate | None:
    if not whole:
        return None
    low, high = wilson_interval(part, whole)
    return Estimate(value=100 * part / whole, interval=(100 * low, 100 * high))
