"""An origin says whose fault an outcome is, and what that means for the test's score."""

from enum import StrEnum
from typing import Literal

from scoring.model.reviews import Evidence
from scoring.model.values import Value

Effect = Literal["pass", "penalize", "neutral", "unknown"]


class Origin(StrEnum):
    NO_FAILURE = "no_failure"
    TEST_DEFECT = "test_defect"
    APPLICATION_DEFECT = "application_defect"
    ENVIRONMENT_ISSUE = "environment_issue"
    EVALUATOR_ISSUE = "evaluator_issue"
    CONTRACT_OR_DATASET_MISMATCH = "contract_or_dataset_mismatch"
    INDETERMINATE = "indeterminate"

    @property
    def runtime_score(self) -> float | None:
        return {Origin.NO_FAILURE: 1.0, Origin.TEST_DEFECT: 0.0}.get(self)

    @property
    def effect(self) -> Effect:
        effects: dict[Origin, Effect] = {
            Origin.NO_FAILURE: "pass",
            Origin.TEST_DEFECT: "penalize",
            Origin.INDETERMINATE: "unknown",
        }
        return effects.get(self, "neutral")


class Attribution(Value):
    origin: Origin
    test_quality_effect: Effect
    confidence: float
    reasoning: str
    advice: str | None
    signals: tuple[str, ...]
    """It names the rule that decided."""
    evidence: tuple[Evidence, ...]
