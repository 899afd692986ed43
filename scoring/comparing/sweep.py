"""A sweep sets variants of one run side by side."""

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
    """This is what its reviews cost, whichever variant asked for them first."""
    against_first: OverallChange | None
    """This is the change in score, over the tests that both have one for."""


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
    reviews_usd: float | None = 0
    if run.judge is Judge.MODEL:
        reviews_usd = cost_of(review.cost_usd for review in reviews if review and review.judge)
    return Variant(
        name=name,
        overview=overview_of(snapshot_of(run)),
        reviews_usd=reviews_usd,
        against_first=overall_change([new - old for old, new in scores if old is not None and new is not None]),
    )
