"""This module makes one review from one or more opinions on the same brief."""

from collections import Counter
from collections.abc import Sequence

from scoring.model.accounts import cost_of
from scoring.model.agents import DIMENSIONS, Agent
from scoring.model.opinions import BehaviorCoverage, Opinion
from scoring.model.reviews import Finding, Review, Severity, Status, status_of
from scoring.scores.formulas import mean_of_known


def majority(votes: Sequence[Status]) -> Status:
    """Returns the status that has more than half of the votes, or else UNKNOWN."""
    status, count = Counter(votes).most_common(1)[0]
    return status if 2 * count > len(votes) else Status.UNKNOWN


def review_of(agent: Agent, opinions: Sequence[Opinion], judge: str, **subject: str) -> Review:
    votes = tuple(status_of(opinion.findings) for opinion in opinions)
    status = majority(votes)
    agreeing = [opinion for opinion, vote in zip(opinions, votes, strict=True) if vote is status]
    # A critical finding raises a gate, so it stands only if most runs made one.
    is_critical = 2 * sum(map(_has_critical_failure, opinions)) > len(opinions)
    chosen = min(agreeing, key=lambda opinion: _has_critical_failure(opinion) != is_critical, default=None)
    findings = _findings(chosen, votes)
    return Review(
        agent=agent,
        dimension=DIMENSIONS[agent],
        status=status,
        confidence=mean_of_known(f.confidence for f in findings if f.status is not Status.UNKNOWN) or 0.0,
        findings=findings,
        judge=judge,
        votes=votes if len(votes) > 1 else (),
        agreement=max(Counter(votes).values()) / len(votes) if len(votes) > 1 else None,
        quotes_given=sum(opinion.quotes_given for opinion in opinions),
        quotes_invented=sum(opinion.quotes_invented for opinion in opinions),
        cost_usd=cost_of(opinion.cost_usd for opinion in opinions),
        record_key=subject.get("record_key"),
        suite_key=subject.get("suite_key"),
    )


def coverage_of(opinions: Sequence[Opinion]) -> list[BehaviorCoverage]:
    settled = []
    for views in zip(*(opinion.coverage for opinion in opinions), strict=True):
        status = majority([view.status for view in views])
        if agreeing := [view for view in views if view.status is status]:
            settled.append(agreeing[0])
        else:
            behavior_id = views[0].behavior_id
            settled.append(BehaviorCoverage(behavior_id=behavior_id, status=status, reasoning="The runs disagree."))
    return settled


def _has_critical_failure(opinion: Opinion) -> bool:
    return any(found.status is Status.FAIL and found.severity is Severity.CRITICAL for found in opinion.findings)


def _findings(chosen: Opinion | None, votes: Sequence[Status]) -> tuple[Finding, ...]:
    if chosen is None:
        reasoning = f"The runs disagree: {', '.join(votes)}."
    elif chosen.no_answer:
        reasoning = chosen.no_answer
    else:
        return chosen.findings
    return (Finding(criterion="no_verdict", status=Status.UNKNOWN, severity=Severity.INFO, reasoning=reasoning),)
