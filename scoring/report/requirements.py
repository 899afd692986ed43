"""How well all of a requirement's tests together check it."""

from collections import Counter
from collections.abc import Sequence

from scoring.formulas import (
    BASIC_REQUIREMENT_ADEQUACY,
    FULL_REQUIREMENT_ADEQUACY,
    Score,
    mean_of_known,
    scenario_diversity,
)
from scoring.mutation.matrix import Matrix, MutationScore
from scoring.report.scope import Mode
from scoring.report.tests import TestReport
from scoring.values import Value


class RequirementReport(Value):
    suite_key: str
    project_id: str
    requirement_id: str
    evaluation_mode: Mode
    partial_suite: bool
    test_count: int
    flaky_test_count: int
    requirement_adequacy_score: float | None
    basic_requirement_adequacy_score: float | None
    full_requirement_adequacy_score: float | None
    basic_confidence_coverage: float
    full_confidence_coverage: float
    component_scores: dict[str, float | None]
    runtime_pass_rate: float | None
    mutation_score: float | None
    mutation: MutationScore | None
    scenario_distribution: dict[str, int]


def requirement_report(tests: Sequence[TestReport], matrix: Matrix, *, partial: bool) -> RequirementReport:
    first = tests[0]
    is_settled = bool(matrix.rows) and all(test.complete for test in tests)
    mutation = matrix.requirement_score(test.record_key for test in tests) if is_settled else None
    mutation_score = mutation.score if mutation else None
    components = dict.fromkeys([*BASIC_REQUIREMENT_ADEQUACY.weights, *FULL_REQUIREMENT_ADEQUACY.weights]) | {
        "oracle_adequacy": mean_dimension(tests, "oracle_strength"),
        "runtime_pass_rate": mean_dimension(tests, "runtime_result"),
        "mutation_score": None if mutation_score is None else mutation_score / 100,
        "scenario_diversity": scenario_diversity(test.scenario_type for test in tests),
    }
    is_full = first.evaluation_mode is Mode.FULL
    basic = BASIC_REQUIREMENT_ADEQUACY.apply(components)
    full = FULL_REQUIREMENT_ADEQUACY.apply(components) if is_full else Score(None, 0.0)
    return RequirementReport(
        suite_key=first.suite_key,
        project_id=first.project_id,
        requirement_id=first.requirement_id,
        evaluation_mode=first.evaluation_mode,
        partial_suite=partial,
        test_count=len(tests),
        flaky_test_count=flaky_count(tests),
        requirement_adequacy_score=(full if is_full else basic).value,
        basic_requirement_adequacy_score=basic.value,
        full_requirement_adequacy_score=full.value,
        basic_confidence_coverage=basic.known_weight,
        full_confidence_coverage=full.known_weight,
        component_scores=components,
        runtime_pass_rate=components["runtime_pass_rate"],
        mutation_score=mutation_score,
        mutation=mutation,
        scenario_distribution=Counter(test.scenario_type or "Unlabelled" for test in tests),
    )


def mean_dimension(tests: Sequence[TestReport], dimension: str) -> float | None:
    """Of `runtime_result`, this is the pass rate: passes over passes and test defects."""
    return mean_of_known(test.dimension_scores.get(dimension) for test in tests)


def flaky_count(tests: Sequence[TestReport]) -> int:
    return sum(test.stability.flaky for test in tests if test.stability)
