"""A judge's answer to one brief."""

from typing import Literal

from scoring.model.agents import Contract
from scoring.model.extra_work import Proposal
from scoring.model.reviews import Evidence, Finding, Status
from scoring.model.values import Value


class BehaviorCoverage(Value):
    behavior_id: str
    status: Status
    reasoning: str
    evidence: tuple[Evidence, ...] = ()


class Opinion(Value):
    findings: tuple[Finding, ...] = ()
    contract: Contract = ()
    """From the Requirement Agent."""
    coverage: tuple[BehaviorCoverage, ...] = ()
    """From the Suite Coverage Agent."""
    choice: Literal["A", "B", "tie"] | None = None
    """Between the two sides of a pairing."""
    proposal: Proposal | None = None
    """From the Test Writer."""
    quotes_given: int = 0
    quotes_invented: int = 0
    no_answer: str | None = None
    """Why the model gave nothing usable. The review is UNKNOWN, and the next start asks again."""
    cost_usd: float | None = None
