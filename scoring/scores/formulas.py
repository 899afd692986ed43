"""This module is the one home of every published weight, evidence threshold and cap."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from scoring.model.gates import Gate

FEWEST_MUTANTS_FOR_A_TEST_SCORE = 3
PASSING_MUTATION_SCORE = 80
LABELS_FOR_FULL_DIVERSITY = 3
# E2EDev's final score: of the accuracy over requirements, and of that over tests.
GRADE_WEIGHTS = (0.6, 0.4)


FULL_SCORE_CAPS = {
    Gate.STEP_CODE_NOT_PARSEABLE: 20.0,
    Gate.SCENARIO_MISSING: 20.0,
    Gate.MISSING_STEP_IMPLEMENTATION: 40.0,
    Gate.CRITICAL_ORACLE_GAP: 50.0,
    Gate.BASELINE_TEST_FAILED: 60.0,
    Gate.BASELINE_TEST_TIMEOUT: 60.0,
    Gate.MUTATION_SCORE_ZERO: 65.0,
    Gate.FLAKY_RUNTIME: 75.0,
}


class Score(NamedTuple):
    value: float | None
    """It runs from 0 to 100, and is None (N/A) where too little is known."""
    known_weight: float
    """It runs from 0 to 1."""


@dataclass(frozen=True)
class Formula:
    """A formula is a weighted mean of the known dimensions. Whole percentages keep the threshold exact."""

    weights: Mapping[str, int]
    threshold: int

    def apply(self, dimensions: Mapping[str, float | None]) -> Score:
        known = []
        for name, weight in self.weights.items():
            value = dimensions.get(name)
            if value is not None:
                known.append((weight, value))
        known_weight = sum(weight for weight, _ in known)
        if known_weight < self.threshold:
            return Score(None, known_weight / 100)
        return Score(100 * sum(weight * value for weight, value in known) / known_weight, known_weight / 100)


BASIC_TEST_QUALITY = Formula(
    {"spec_alignment": 30, "step_traceability": 25, "oracle_strength": 35, "robustness": 10}, threshold=70
)
FULL_TEST_QUALITY = Formula(
    {
        "spec_alignment": 15,
        "step_traceability": 15,
        "oracle_strength": 20,
        "runtime_result": 20,
        "mutation_effectiveness": 25,
        "robustness": 5,
    },
    threshold=50,
)
BASIC_REQUIREMENT_ADEQUACY = Formula(
    {"behavior_coverage": 50, "oracle_adequacy": 30, "suite_adequacy": 20}, threshold=60
)
FULL_REQUIREMENT_ADEQUACY = Formula(
    {
        "behavior_coverage": 25,
        "source_grounding": 15,
        "runtime_pass_rate": 20,
        "oracle_adequacy": 15,
        "mutation_score": 20,
        "scenario_diversity": 5,
    },
    threshold=50,
)


class Formulas(NamedTuple):
    basic_test: Formula
    full_test: Formula
    basic_requirement: Formula
    full_requirement: Formula


WITH_GHERKIN = Formulas(BASIC_TEST_QUALITY, FULL_TEST_QUALITY, BASIC_REQUIREMENT_ADEQUACY, FULL_REQUIREMENT_ADEQUACY)
# What needs Gherkin does not apply to a test that is only code. The rest share its weight, much as they share theirs.
WITHOUT_GHERKIN = Formulas(
    basic_test=Formula({"oracle_strength": 80, "robustness": 20}, threshold=70),
    full_test=Formula(
        {"oracle_strength": 30, "runtime_result": 30, "mutation_effectiveness": 35, "robustness": 5}, threshold=50
    ),
    basic_requirement=Formula({"oracle_adequacy": 100}, threshold=60),
    full_requirement=Formula(
        {"source_grounding": 20, "runtime_pass_rate": 30, "oracle_adequacy": 20, "mutation_score": 30}, threshold=50
    ),
)


def formulas_for(*, has_gherkin: bool) -> Formulas:
    return WITH_GHERKIN if has_gherkin else WITHOUT_GHERKIN


def full_test_quality(
    dimensions: Mapping[str, float | None], gates: Iterable[Gate], formula: Formula = FULL_TEST_QUALITY
) -> Score:
    """Returns the weighted mean, held down by the lowest cap among the gates."""
    score = formula.apply(dimensions)
    if score.value is None:
        return score
    return score._replace(value=min([score.value, *(FULL_SCORE_CAPS[gate] for gate in gates)]))


def scenario_diversity(labels: Iterable[str | None]) -> float | None:
    distinct = {label.casefold() for label in labels if label}
    if not distinct:
        return None
    return min(1.0, len(distinct) / LABELS_FOR_FULL_DIVERSITY)


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
