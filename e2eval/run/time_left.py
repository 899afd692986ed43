"""Estimates how long a run has left to go, from the jobs that it has done and those that are likely to follow."""

from bisect import bisect_left
from collections.abc import Mapping

from actors.coordinator import Count
from actors.jobs import Lane
from actors.log.events import RunStarted
from actors.planning.forecast import SHARE_OF_MUTANTS_RUN, usual_mutant_count
from actors.planning.mutant_runs import MOST_QUICK_PAIRS

# A baseline and a rerun take real time, and a rerun starts a browser too. Each is worth about so many other jobs.
COSTS = {Lane.BASELINES: 2, Lane.RERUNS: 8, Lane.COVERAGE: 1, Lane.CONTROLS: 1, Lane.MUTANTS: 1, Lane.PICTURES: 2}
CONTROLS_OF_A_TEST = 2


class TimeLeft:
    def __init__(self, started: RunStarted) -> None:
        self._jobs_of_a_test = _usual_jobs_of_a_test(started)
        self._is_quick = started.scope.is_quick
        self._history: list[tuple[float, float]] = [(0, 0)]
        """Each entry has the work that was done, and after how many seconds."""

    def seconds(self, lanes: Mapping[str, Count], elapsed: float) -> int | None:
        """Returns the time for whichever of the browsers and the model has further to go, or None if it is unknown."""
        finished, known = lanes[Lane.MODEL]
        estimates = [self._for_the_browsers(lanes, elapsed)]
        if finished:
            estimates.append(round(elapsed * (known - finished) / finished))
        return max(filter(None, estimates), default=None)

    def _for_the_browsers(self, lanes: Mapping[str, Count], elapsed: float) -> int | None:
        if not lanes[Lane.BASELINES].finished:
            return None
        done = sum(cost * lanes[lane].finished for lane, cost in COSTS.items())
        expected = sum(COSTS[lane] * count for lane, count in self._expected_jobs(lanes).items())
        if done > self._history[-1][0]:
            self._history.append((done, elapsed))
        # The later half of the work tells the pace best, since the first jobs also start the workers.
        done_then, then = self._history[bisect_left(self._history, (done / 2, 0)) - 1]
        return round((expected - done) * (elapsed - then) / (done - done_then))

    def _expected_jobs(self, lanes: Mapping[str, Count]) -> dict[Lane, float]:
        """A lane grows with those that feed it. One that has not begun is taken to be of the usual size."""
        baselines = lanes[Lane.BASELINES]
        controls = lanes[Lane.CONTROLS]
        growth = dict.fromkeys((Lane.RERUNS, Lane.COVERAGE, Lane.CONTROLS), baselines.known / baselines.finished)
        if controls.finished:
            growth[Lane.MUTANTS] = growth[Lane.CONTROLS] * controls.known / controls.finished
        expected = {lane: lanes[lane].known * growth.get(lane, 1) for lane in COSTS}
        for lane, usual in self._jobs_of_a_test.items():
            comes_in_batches = lane is Lane.MUTANTS and self._is_quick
            if comes_in_batches or not lanes[lane].known:
                expected[lane] = max(expected[lane], usual * baselines.known)
        return expected


def _usual_jobs_of_a_test(started: RunStarted) -> dict[Lane, float]:
    jobs: dict[Lane, float] = {}
    if started.scope.coverage:
        jobs[Lane.COVERAGE] = 1
    policy = started.mutation
    if policy and not started.scope.since:
        jobs[Lane.CONTROLS] = CONTROLS_OF_A_TEST
        jobs[Lane.MUTANTS] = SHARE_OF_MUTANTS_RUN * usual_mutant_count(policy)
        if started.scope.is_quick:
            jobs[Lane.MUTANTS] = min(jobs[Lane.MUTANTS], MOST_QUICK_PAIRS)
    return jobs
