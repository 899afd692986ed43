"""A rule of attribution looks at a case, and may name the origin of its outcome."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from scoring.causes.attribution.case import Case
from scoring.causes.attribution.origins import Attribution, Origin
from scoring.model.reviews import Evidence, Field

# A rule that ties a fault to the failed step by reading can be wrong. One that sees it happen cannot.
PROVED = 1.0
TIED = 0.8
REVIEWED = 0.6


class Found(NamedTuple):
    reasoning: str
    advice: str | None
    evidence: Iterable[Evidence | None] = ()


def observed(text: object) -> Evidence:
    return Evidence(field=Field.RUNTIME, quote=str(text))


@dataclass(frozen=True)
class AttributionRule:
    name: str
    origin: Origin
    confidence: float
    applies: Callable[[Case], Found | None]

    def attribution(self, case: Case) -> Attribution | None:
        found = self.applies(case)
        if found is None:
            return None
        return Attribution(
            origin=self.origin,
            test_quality_effect=self.origin.effect,
            confidence=self.confidence,
            reasoning=found.reasoning,
            advice=found.advice,
            signals=(self.name,),
            evidence=tuple(dict.fromkeys(filter(None, [*found.evidence, *case.failure_evidence]))),
        )


class AttributionRules(list[AttributionRule]):
    """The rules stand in order of precedence."""

    def add(self, origin: Origin, confidence: float) -> Callable[[Callable[[Case], Found | None]], None]:
        return lambda applies: self.append(AttributionRule(applies.__name__, origin, confidence, applies))

    def first(self, case: Case) -> Attribution | None:
        for rule in self:
            if attribution := rule.attribution(case):
                return attribution
        return None
