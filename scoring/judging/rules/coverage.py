"""The Suite Coverage review by rules asks which scenario speaks of each behaviour."""

from typing import NamedTuple

from scoring.analysis.sentences import QUOTED, terms
from scoring.judging.briefs import Brief, ShownScenario
from scoring.judging.rules.claims import Claim
from scoring.model.agents import Behavior
from scoring.model.opinions import BehaviorCoverage, Opinion
from scoring.model.reviews import Evidence, Field, Finding, Severity, Status

# These are shares of a behaviour's words. A scenario that tests a sentence seldom repeats even half of it.
STRONG_SHARE = 0.3
WEAK_SHARE = 0.1


class Match(NamedTuple):
    share: float
    test_id: str
    result: Evidence | None
    """This is the Then step that has most in common with the behaviour."""

    @property
    def is_strong(self) -> bool:
        return self.share >= STRONG_SHARE and self.result is not None


def match(behavior: Behavior, scenario: ShownScenario) -> Match:
    wanted = terms(behavior.statement)
    shared = {step: wanted & terms(step.quote or "") for _, step in scenario.steps}
    results = [step for kind, step in scenario.steps if kind == "then" and shared[step]]
    share = len(set().union(*shared.values())) / max(1, len(wanted))
    return Match(share, scenario.test_id, max(results, key=lambda step: len(shared[step]), default=None))


def review(brief: Brief) -> Opinion:
    matches = {behavior: [match(behavior, scenario) for scenario in brief.scenarios] for behavior in brief.contract}
    # If no behaviour is found at all, the two may only be worded differently.
    comparable = any(found.is_strong for of_behavior in matches.values() for found in of_behavior)
    coverage = [
        _coverage(behavior, found, brief.requirement, comparable=comparable) for behavior, found in matches.items()
    ]
    return Opinion(coverage=tuple(coverage), findings=tuple(map(_finding, coverage)))


def _coverage(behavior: Behavior, matches: list[Match], requirement: str, *, comparable: bool) -> BehaviorCoverage:
    best = max(matches, key=lambda found: (found.is_strong, found.share))
    if best.is_strong and best.result:
        status = Status.PASS
        reasoning = f"Test {best.test_id} expects it."
        evidence = [best.result]
    elif comparable and best.share < WEAK_SHARE and _names_something(behavior):
        status = Status.FAIL
        reasoning = "No scenario speaks of it."
        evidence = [Evidence(field=Field.REQUIREMENT, quote=behavior.quote or requirement)]
    else:
        status = Status.UNKNOWN
        reasoning = "The words alone do not show whether a scenario expects it."
        evidence = []
    return BehaviorCoverage(
        behavior_id=behavior.behavior_id, status=status, reasoning=reasoning, evidence=tuple(evidence)
    )


def _names_something(behavior: Behavior) -> bool:
    """Plain prose can be tested in other words. A quoted text, an id or a kind of storage would have to be named."""
    return bool(QUOTED.search(behavior.statement) or Claim(behavior.statement).channel)


def _finding(coverage: BehaviorCoverage) -> Finding:
    is_gap = coverage.status is Status.FAIL
    return Finding(
        criterion="behavior_not_covered" if is_gap else "behavior_covered",
        status=Status.WARNING if is_gap else coverage.status,
        severity=Severity.MINOR if is_gap else Severity.INFO,
        reasoning=f"{coverage.behavior_id}: {coverage.reasoning}",
        suggested_fix="Add a scenario for it." if is_gap else None,
        evidence=coverage.evidence,
    )
