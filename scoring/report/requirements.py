"""This part of the report says how well all of a requirement's tests together check it."""

from collections import Counter
from collections.abc import Sequence

from scoring.judging.rules.behaviors import find_behaviors
from scoring.model.agents import Agent, Behavior, Contract
from scoring.model.opinions import BehaviorCoverage
from scoring.model.reviews import Review, Status, status_in
from scoring.model.scope import Mode
from scoring.model.values import Value
from scoring.report.tests import TestReport
from scoring.scores.diagnostics.declarations import Declarations, static_behavior_coverage
from scoring.scores.diagnostics.duplicates import SuiteStaticAnalysis, find_duplicates
from scoring.scores.dynamic.behaviors import DynamicBehavior, RuntimeResults, dynamic_behavior, dynamic_suite_review
from scoring.scores.evidence import SuiteEvidence
from scoring.scores.formulas import (
    BASIC_REQUIREMENT_ADEQUACY,
    FULL_REQUIREMENT_ADEQUACY,
    Formula,
    Score,
    formulas_for,
    mean_of_known,
    scenario_diversity,
)
from scoring.scores.majority import coverage_of, review_of
from scoring.scores.matrix import Matrix, MutationScore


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
    judge: str
    complete: bool
    behaviors: Contract
    behavior_coverage: dict[str, Status]
    behavior_coverage_details: tuple[BehaviorCoverage, ...]
    review: Review | None
    dynamic_behavior_coverage: tuple[DynamicBehavior, ...]
    dynamic_review: Review | None
    static_behavior_coverage: Declarations
    suite_static_analysis: SuiteStaticAnalysis
    has_gherkin: bool = True
    """Without it, the components that need Gherkin do not apply."""

    @property
    def formula(self) -> Formula:
        formulas = formulas_for(has_gherkin=self.has_gherkin)
        return formulas.full_requirement if self.evaluation_mode is Mode.FULL else formulas.basic_requirement


def requirement_report(
    evidence: SuiteEvidence, tests: Sequence[TestReport], matrix: Matrix, *, partial: bool
) -> RequirementReport:
    first = tests[0]
    review = None
    if evidence.opinions:
        review = review_of(Agent.SUITE_COVERAGE, evidence.opinions, first.judge, suite_key=first.suite_key)
    coverage = coverage_of(evidence.opinions)
    with_facts = [
        (test, report.static_facts)
        for test, report in zip(evidence.suite.tests, tests, strict=True)
        if report.static_facts
    ]
    contract = evidence.contract
    if evidence.suite.has_gherkin and not contract:
        contract = find_behaviors(evidence.suite.tests[0].requirement)
    is_settled = bool(matrix.rows) and all(test.complete for test in tests)
    mutation = matrix.requirement_score(test.record_key for test in tests) if is_settled else None
    mutation_score = mutation.score if mutation else None
    components = dict.fromkeys([*BASIC_REQUIREMENT_ADEQUACY.weights, *FULL_REQUIREMENT_ADEQUACY.weights]) | {
        "behavior_coverage": mean_of_known(behavior.status.score for behavior in coverage),
        "suite_adequacy": review.status.score if review else None,
        "oracle_adequacy": mean_dimension(tests, "oracle_strength"),
        "source_grounding": mean_dimension(tests, "source_grounding"),
        "runtime_pass_rate": mean_dimension(tests, "runtime_result"),
        "mutation_score": None if mutation_score is None else mutation_score / 100,
        "scenario_diversity": scenario_diversity(test.scenario_type for test in tests),
    }
    is_full = first.evaluation_mode is Mode.FULL
    formulas = formulas_for(has_gherkin=evidence.suite.has_gherkin)
    basic = formulas.basic_requirement.apply(components)
    full = formulas.full_requirement.apply(components) if is_full else Score(None, 0.0)
    declarations = static_behavior_coverage(contract, with_facts)
    dynamic = []
    dynamic_review = None
    if any(test.runtime for test in tests):
        for behavior in contract:
            dynamic.append(dynamic_behavior(behavior, _runtime_results(behavior, declarations, coverage, tests)))
        dynamic_review = dynamic_suite_review(first.suite_key, contract, dynamic)
    return RequirementReport(
        suite_key=first.suite_key,
        project_id=first.project_id,
        requirement_id=first.requirement_id,
        evaluation_mode=first.evaluation_mode,
        partial_suite=partial,
        test_count=len(tests),
        flaky_test_count=flaky_count(tests),
        requirement_adequacy_score=full.value if is_full else basic.value,
        basic_requirement_adequacy_score=basic.value,
        full_requirement_adequacy_score=full.value,
        basic_confidence_coverage=basic.known_weight,
        full_confidence_coverage=full.known_weight,
        component_scores=components,
        runtime_pass_rate=components["runtime_pass_rate"],
        mutation_score=mutation_score,
        mutation=mutation,
        scenario_distribution=Counter(test.scenario_type or "Unlabelled" for test in tests),
        judge=first.judge,
        complete=not evidence.pending,
        behaviors=evidence.contract,
        behavior_coverage={behavior.behavior_id: behavior.status for behavior in coverage},
        behavior_coverage_details=tuple(coverage),
        review=review,
        dynamic_behavior_coverage=tuple(dynamic),
        dynamic_review=dynamic_review,
        static_behavior_coverage=declarations,
        has_gherkin=evidence.suite.has_gherkin,
        suite_static_analysis=find_duplicates({test.record_key: facts for test, facts in with_facts}),
    )


def _runtime_results(
    behavior: Behavior, declarations: Declarations, judged: Sequence[BehaviorCoverage], tests: Sequence[TestReport]
) -> dict[str, RuntimeResults]:
    """Returns the results of the tests that expect the behaviour, by their words or as the judge saw it."""
    cited = {quote.file_path for said in judged if said.behavior_id == behavior.behavior_id for quote in said.evidence}
    return {
        test.record_key: RuntimeResults(
            test.origin, status_in(test.reviews, "source_grounding"), status_in(test.reviews, "dynamic_oracle")
        )
        for test in tests
        if declarations[behavior.behavior_id].get(test.record_key) == "strong" or f"test {test.test_id}" in cited
    }


def mean_dimension(tests: Sequence[TestReport], dimension: str) -> float | None:
    """For `runtime_result`, this is the pass rate: passes over passes and test defects."""
    return mean_of_known(test.dimension_scores.get(dimension) for test in tests)


def flaky_count(tests: Sequence[TestReport]) -> int:
    return sum(test.stability.flaky for test in tests if test.stability)
