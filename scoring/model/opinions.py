"""An opinion is a judge's answer to one brief."""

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
    """The Requirement Agent gives this."""
    coverage: tuple[BehaviorCoverage, ...] = ()
    """The Suite Coverage Agent gives this."""
    choice: Literal["A", "B", "tie"] | None = None
    """It says which side of a pairing the judge chose."""
    proposal: Proposal | None = None
    """The Test Writer gives this."""
    quotes_given: int = 0
    quotes_invented: int = 0
    no_answer: str | None = None
    """It says why the model gave nothing usable. The review is UNKNOWN, and the next start asks again."""
    cost_usd: float | None = None
