"""Calibration measures how far a judge's verdicts agree with labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scoring.model.accounts import cost_of
from scoring.model.reviews import Review, Status
from scoring.model.values import Value
from scoring.scores.statistics import bootstrap_interval, wilson_interval

FEWEST_LABELS_FOR_A_GATE = 30

Pair = tuple[Status, Status]
"""A pair is the label and the verdict."""


class LabelComparison(NamedTuple):
    label: Status
    review: Review


class Calibration(Value):
    """A fault is a WARNING or a FAIL. A figure with nothing to count is None."""

    judge: str
    agent: str
    compared: int
    matched: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    kappa: float | None
    kappa_interval: tuple[float, float] | None
    confusion: dict[Status, dict[Status, int]]
    """It counts by label, then by verdict."""
    precision: float | None
    recall: float | None
    f1: float | None
    false_pass_rate: float | None
    invented_quote_share: float | None
    cost_per_verified_finding: float | None

    def why_below(self, min_kappa: float) -> str | None:
        if self.compared < FEWEST_LABELS_FOR_A_GATE:
            return f"{self.compared} labels are too few; a gate needs {FEWEST_LABELS_FOR_A_GATE}"
        if self.kappa is None:
            return "kappa is undefined where labels and verdicts are all the same; label some faults too"
        if self.kappa < min_kappa:
            return f"kappa {self.kappa:.2f} is below {min_kappa:g}"
        return None


def cohens_kappa(pairs: Sequence[Pair]) -> float | None:
    labels, verdicts = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(labels[status] * verdicts[status] for status in labels)
    agreed = sum(label is verdict for label, verdict in pairs)
    count = len(pairs)
    if by_chance >= count**2:
        return None
    return (agreed * count - by_chance) / (count**2 - by_chance)


def calibrate(judge: str, agent: str, comparisons: Sequence[LabelComparison]) -> Calibration:
    reviews = [review for _, review in comparisons]
    pairs = [(label, review.status) for label, review in comparisons]
    matched = sum(label is verdict for label, verdict in pairs)
    faults = sum(label.adverse for label, _ in pairs)
    alarms = sum(verdict.adverse for _, verdict in pairs)
    caught = sum(label.adverse and verdict.adverse for label, verdict in pairs)
    cost = cost_of(review.cost_usd for review in reviews)
    verified = sum(finding.status is not Status.UNKNOWN for review in reviews for finding in review.findings)
    return Calibration(
        judge=judge,
        agent=agent,
        compared=len(pairs),
        matched=matched,
        accuracy=matched / len(pairs),
        accuracy_interval=wilson_interval(matched, len(pairs)),
        kappa=cohens_kappa(pairs),
        kappa_interval=bootstrap_interval(sorted(pairs), cohens_kappa),
        confusion={row: Counter(verdict for label, verdict in pairs if label is row) for row, _ in sorted(pairs)},
        precision=_share(caught, alarms),
        recall=_share(caught, faults),
        f1=_share(2 * caught, faults + alarms),
        false_pass_rate=_share(sum(label.adverse and verdict is Status.PASS for label, verdict in pairs), faults),
        invented_quote_share=_share(sum(r.quotes_invented for r in reviews), sum(r.quotes_given for r in reviews)),
        cost_per_verified_finding=None if cost is None else _share(cost, verified),
    )


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
