"""Variants of one run, side by side."""

from scoring.comparing.baseline import Snapshot, snapshot_of
from scoring.comparing.comparison import OverallChange, overall_change
from scoring.comparing.overview import Overview, overview_of
from scoring.model.accounts import cost_of
from scoring.model.agents import Judge
from scoring.model.values import Value
from scoring.report.evaluation import Evaluation


class Variant(Value):
    name: str
    overview: Overview
    reviews_usd: float | None
    """What its reviews cost, whichever variant asked for them first."""
    against_first: OverallChange | None
    """In score, over the tests that both have one for."""


class Sweep(Value):
    schema_version: int = 1
    complete: bool
    spent_usd: float | None
    variants: tuple[Variant, ...]


def variant_of(name: str, run: Evaluation, first: Snapshot) -> Variant:
    before = {test.record_key: test.score for test in first.tests}
    scores = [(before.get(test.record_key), test.comparable_score) for test in run.tests]
    reviews = [
        *(review for test in run.tests for review in test.reviews),
        *(suite.review for suite in run.requirements),
    ]
    return Variant(
        name=name,
        overview=overview_of(snapshot_of(run)),
        reviews_usd=cost_of(r.cost_usd for r in reviews if r and r.judge) if run.judge is Judge.MODEL else 0,
        against_first=overall_change([new - old for old, new in scores if old is not None and new is not None]),
    )
