"""Mutation readiness is a guess, from data flow alone, at which faults a test would catch."""

from typing import Literal

from scoring.judging.rules.results import result_findings
from scoring.model.data_flow import DataFlow
from scoring.model.reviews import Evidence, Finding, Status
from scoring.model.values import Value

Prediction = Literal["likely_detected", "likely_survives", "unknown"]
FAULTS = {"result_missing": "This result never comes about.", "result_wrong": "It comes about with a wrong value."}


class Hypothesis(Value):
    fault: str
    description: str
    prediction: Prediction
    reasoning: str
    evidence: tuple[Evidence, ...]


class StaticMutation(Value):
    readiness_score: float | None
    """It is 100 x likely_detected / predicted."""
    prediction_coverage: float
    hypotheses: tuple[Hypothesis, ...]
    """They are listed only with --mutation-hypotheses."""


def mutation_readiness(flow: DataFlow, *, listed: bool) -> StaticMutation:
    hypotheses = [
        Hypothesis(
            fault=fault,
            description=description,
            prediction=predict(fault, finding),
            reasoning=finding.reasoning,
            evidence=finding.evidence,
        )
        for finding in result_findings(flow)
        for fault, description in FAULTS.items()
    ]
    predicted = [hypothesis.prediction for hypothesis in hypotheses if hypothesis.prediction != "unknown"]
    return StaticMutation(
        readiness_score=100 * predicted.count("likely_detected") / len(predicted) if predicted else None,
        prediction_coverage=len(predicted) / max(1, len(hypotheses)),
        hypotheses=tuple(hypotheses) if listed else (),
    )


def predict(fault: str, finding: Finding) -> Prediction:
    if finding.status is Status.PASS:
        return "likely_detected"
    if finding.status is Status.FAIL:
        return "likely_survives"
    is_shallow = finding.status is Status.WARNING and finding.severity.high
    if is_shallow and fault == "result_wrong":
        return "likely_survives"
    return "unknown"
