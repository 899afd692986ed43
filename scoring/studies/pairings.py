"""A pairing puts two sets of tests for one requirement before a judge who is not told whose they are."""

from scoring.model.extra_work import Pairing
from scoring.model.values import digest

REFERENCE = ""
"""It stands for the reference suite among the arms' names."""


def pairing_of(suite_key: str, requirement: str, texts: dict[str, str], seed: int) -> Pairing:
    """Judges favour a position, so the order is drawn, for each requirement anew."""
    first, second = sorted(texts, key=lambda arm: digest(seed, suite_key, arm))
    return Pairing(
        question="which_is_the_reference" if REFERENCE in texts else "which_is_better",
        suite_key=suite_key,
        requirement=requirement,
        arms=(first, second),
        texts=(texts[first], texts[second]),
    )
