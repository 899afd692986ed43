"""How sure a measured rate is."""

from math import sqrt
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval of a proportion. It stays honest at 0, at 1 and with few trials."""
    centre = successes + Z_95**2 / 2
    spread = Z_95 * sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    scale = trials + Z_95**2
    low = (centre - spread) / scale if successes else 0.0
    high = (centre + spread) / scale if successes < trials else 1.0
    return low, high
