"""These functions say how sure a measured rate is, and whether a change is more than noise."""

from collections.abc import Callable, Sequence
from itertools import product
from math import comb, sqrt
from operator import mul
from random import Random
from statistics import NormalDist
from typing import TypeVar

T = TypeVar("T")

Z_95 = NormalDist().inv_cdf(0.975)
SIGNIFICANT = 0.05
RESAMPLES = 1000
# With fewer, the resamples are so alike that the interval looks far too sure.
FEWEST_TO_RESAMPLE = 5
PERMUTATIONS = 9999


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """Returns the 95% score interval of a proportion. It stays honest at 0, at 1 and with few trials."""
    centre = successes + Z_95**2 / 2
    spread = Z_95 * sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    scale = trials + Z_95**2
    low = (centre - spread) / scale if successes else 0.0
    high = (centre + spread) / scale if successes < trials else 1.0
    return low, high


def bootstrap_interval(sample: Sequence[T], measure: Callable[[list[T]], float | None]) -> tuple[float, float] | None:
    """Returns the seeded 95% percentile interval. Resamples without a measure are left out."""
    if len(sample) < FEWEST_TO_RESAMPLE:
        return None
    random = Random(0)
    measures = (measure(random.choices(sample, k=len(sample))) for _ in range(RESAMPLES))
    found = sorted(value for value in measures if value is not None)
    if not found:
        return None
    tail = len(found) // 40
    return found[tail], found[-1 - tail]


def fisher_exact(first: tuple[int, int], second: tuple[int, int]) -> float:
    """Returns the two-sided p of two rates, each given as successes and trials."""
    successes = first[0] + second[0]
    ways = [comb(first[1], k) * comb(second[1], successes - k) for k in range(successes + 1)]
    return sum(count for count in ways if count <= ways[first[0]]) / sum(ways)


def paired_permutation(differences: Sequence[float]) -> float:
    """Returns the two-sided p that the differences' signs are chance. It is exact for few, and seeded for many."""
    moved = [difference for difference in differences if difference]
    observed = abs(sum(moved)) - 1e-9
    is_exact = 2 ** len(moved) <= PERMUTATIONS
    if is_exact:
        totals = [sum(map(mul, signs, moved)) for signs in product((1, -1), repeat=len(moved))]
    else:
        random = Random(0)
        totals = [sum(moved)]
        for _ in range(PERMUTATIONS):
            drawn_signs = random.choices((1, -1), k=len(moved))
            totals.append(sum(map(mul, drawn_signs, moved)))
    return sum(abs(total) >= observed for total in totals) / len(totals)
