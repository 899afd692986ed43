"""This part of the report gives one test's scores, gates and risk."""

from dataclasses import replace

from pydantic import computed_field

from scoring.causes.attribution import attribute
from scoring.causes.attribution.origins import Origin
from scoring.causes.grounding.review import grounding_review
from scoring.causes.grounding.selectors import GroundedSelector
from scoring.model.agents import Judge
from scoring.model.coverage import Coverage, CoverageMap, coverage_of
from scoring.model.data_flow import DataFlow
from scoring.model.gates import Gate
from scoring.model.reviews import Review, Status, status_in, status_of
from scoring.model.runs import Outcome
from scoring.model.scope import Mode, Scope
from scoring.model.static_facts import StaticFacts
from scoring.model.values import Value
from scoring.report.mutants import TestMutationReport, mutation_review, test_mutation_report
from scoring.report.not_shown import why_not_shown
from scoring.report.runtime import (
    RuntimeReport,
    RuntimeTrace,
    StabilityReport,
    order_review,
    runtime_report,
    runtime_trace,
    stability_report,
)
from scoring.scores.diagnostics.readiness import StaticMutation, mutation_readiness
from scoring.scores.dynamic.oracle import dynamic_oracle_review
from scoring.scores.dynamic.overruling import overruled_by_kills
from scoring.scores.evidence import TestEvidence
from scoring.scores.formulas import (
    BASIC_TEST_QUALITY,
    FULL_TEST_QUALITY,
    Formula,
    Score,
    formulas_for,
    full_test_quality,
)
from scoring.scores.gates import gates_of
from scoring.scores.majority import review_of
from scoring.scores.matrix import Matrix
from scoring.scores.risk import Risk, risk_of
from scoring.scores.verdicts import TestVerdict


class TestReport(Value):
    record_key: str
    suite_key: str
    project_id: str
    requirement_id: str
    test_id: str
    content_digest: str
    """It hashes the test's Gherkin and its code."""
    scenario_title: str | None
    scenario_type: str | None
    evaluation_mode: Mode
    judge: str
    complete: bool
    risk: Risk
    hard_gates: tuple[Gate, ...]
    test_quality_score: float | None
    basic_test_quality_score: float | None
    full_test_quality_score: float | None
    lacks_runtime_evidence: bool
    """A Full score so marked stays out of averages and rankings."""
    mutation_score: float | None
    mutation_readiness: float | None
    confidence_coverage: float
    basic_confidence_coverage: float
    full_confidence_coverage: float
    dimension_scores: dict[str, float | None]
    reviews: tuple[Review, ...]
    static_facts: StaticFacts | None
    static_mutation: StaticMutation | None
    runtime: RuntimeReport | None
    runtime_trace: RuntimeTrace | None
    selectors: tuple[GroundedSelector, ...]
    coverage: Coverage | None
    stability: StabilityReport | None
    mutation: TestMutationReport | None
    why_not_shown: str | None = None
    was_to_face_mutants: bool = False
    not_applicable: tuple[str, ...] = ()
    """These dimensions need Gherkin, which the test has none of. They have no score and no weight."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> TestVerdict:
        return _verdict_of(self.runtime.status if self.runtime else None, self.mutation)

    @property
    def rank(self) -> tuple[int, float, int]:
        """Returns a key that sorts the best test first. A pair that `--quick` left is not taken for a catch."""
        position = list(TestVerdict).index(self.verdict)
        if self.mutation and self.mutation.is_inconclusive:  # just ahead of the blind ones
            return list(TestVerdict).index(TestVerdict.BLIND), 0, -1
        if self.mutation is None or not self.mutation.killed:
            return position, 0, 0
        caught = self.mutation.killed
        at_most = caught + self.mutation.survived + len(self.mutation.not_run)
        return position, -caught / at_most, -caught

    @property
    def shown_score(self) -> float | None:
        """Beside tests that mutants have judged, the score of one that they have not would mislead."""
        if self.was_to_face_mutants and not self.verdict.is_proved:
            return None
        return self.comparable_score

    @property
    def formula(self) -> Formula:
        formulas = formulas_for(has_gherkin=not self.not_applicable)
        return formulas.full_test if self.evaluation_mode is Mode.FULL else formulas.basic_test

    @property
    def origin(self) -> Origin | None:
        return self.runtime_trace.failure_attribution.origin if self.runtime_trace else None

    @property
    def comparable_score(self) -> float | None:
        return None if self.lacks_runtime_evidence else self.test_quality_score


def _verdict_of(outcome: Outcome | None, mutation: TestMutationReport | None) -> TestVerdict:
    if outcome in (Outcome.FAIL, Outcome.TIMEOUT):
        return TestVerdict.FAILING
    if mutation is None or mutation.score is None:
        return TestVerdict.NOT_SHOWN
    return mutation.tally.verdict


def test_report(evidence: TestEvidence, matrix: Matrix, coverage_map: CoverageMap | None, scope: Scope) -> TestReport:
    test = evidence.test
    baseline = evidence.baseline
    facts = evidence.static.facts if evidence.static else None
    reviews = _static_reviews(evidence, scope)
    own_test = evidence.own_test
    content_digest = own_test.project.content_digest
    case = evidence.case(baseline)
    if case and scope.passed_before.get(test.record_key) == content_digest:
        case = replace(case, passed_on_another_version=True)
    if case and scope.judge is Judge.MODEL:
        case = replace(case, model_reviews=[review for review in reviews if review.judge])
    trace = runtime_trace(case, attribute(case)) if case else None
    origin = trace.failure_attribution.origin if trace else None
    if case:
        reviews.append(grounding_review(own_test, case.selectors))
    if baseline and evidence.dependence:
        reviews.append(order_review(evidence, baseline, evidence.dependence))
    mutation = None
    if test.record_key in matrix.rows:
        mutation = test_mutation_report(test.record_key, matrix, facts.data_flow if facts else DataFlow())
        if facts:
            reviews = overruled_by_kills(reviews, facts.data_flow, matrix.rows[test.record_key])
        static_oracle = status_in(reviews, "oracle_strength")
        mutation = mutation.unless_inconclusive(matrix, static_oracle)
        reviews += [
            mutation_review(test.record_key, mutation),
            dynamic_oracle_review(test.record_key, matrix, static_oracle, is_inconclusive=mutation.is_inconclusive),
        ]
    mutation_score = mutation.score if mutation else None
    coverage = coverage_of(coverage_map, [evidence.coverage]) if coverage_map and evidence.coverage else None
    readiness = mutation_readiness(facts.data_flow, listed=scope.mutation_hypotheses) if facts else None
    gates = gates_of(evidence, reviews, origin)
    is_full = scope.mode is Mode.FULL
    formulas = formulas_for(has_gherkin=test.has_gherkin)
    dimensions = dict.fromkeys((FULL_TEST_QUALITY if is_full else BASIC_TEST_QUALITY).weights)
    dimensions |= {r.dimension: r.status.score for r in reviews if r.dimension in BASIC_TEST_QUALITY.weights}
    if is_full:
        dimensions["runtime_result"] = origin.runtime_score if origin else None
        dimensions["mutation_effectiveness"] = None if mutation_score is None else mutation_score / 100
        dimensions["source_grounding"] = (status_in(reviews, "source_grounding") or Status.UNKNOWN).score
        statements = coverage.statement_coverage if coverage else None
        dimensions["coverage"] = None if statements is None else statements / 100
    basic = formulas.basic_test.apply(dimensions)
    full = full_test_quality(dimensions, gates, formulas.full_test) if is_full else Score(None, 0.0)
    lacks_reviews = scope.judge is not Judge.NONE and basic.value is None
    verdict = _verdict_of(baseline.outcome if baseline else None, mutation)
    current = full if is_full else basic
    lacks_runtime_evidence = is_full and dimensions["runtime_result"] is None
    stability = None
    if baseline and (scope.stability_runs > 1 or baseline.retried or evidence.unrepeated):
        stability = stability_report(evidence, scope.stability_runs)

    return TestReport(
        record_key=test.record_key,
        suite_key=test.suite_key,
        project_id=test.project_id,
        requirement_id=test.requirement_id,
        test_id=test.test_id,
        content_digest=content_digest,
        scenario_title=facts.scenario_title if facts else None,
        scenario_type=facts.scenario_type if facts else None,
        evaluation_mode=scope.mode,
        judge=scope.judge_name,
        complete=not evidence.pending,
        risk=risk_of(reviews, gates, unexplained=lacks_reviews or not verdict.is_proved),
        hard_gates=tuple(gates),
        test_quality_score=current.value,
        basic_test_quality_score=basic.value,
        full_test_quality_score=full.value,
        lacks_runtime_evidence=lacks_runtime_evidence,
        mutation_score=mutation_score,
        confidence_coverage=current.known_weight,
        basic_confidence_coverage=basic.known_weight,
        full_confidence_coverage=full.known_weight,
        dimension_scores=dimensions,
        reviews=tuple(reviews),
        static_facts=facts,
        static_mutation=readiness,
        mutation_readiness=readiness.readiness_score if readiness else None,
        runtime=runtime_report(baseline, evidence.overruled, evidence.dependence) if baseline else None,
        runtime_trace=trace,
        selectors=case.selectors if case else (),
        coverage=coverage,
        stability=stability,
        mutation=mutation,
        why_not_shown=why_not_shown(evidence, mutation, scope) if verdict is TestVerdict.NOT_SHOWN else None,
        was_to_face_mutants=evidence.is_to_face_mutants,
        not_applicable=tuple(name for name in FULL_TEST_QUALITY.weights if name not in formulas.full_test.weights),
    )


def _static_reviews(evidence: TestEvidence, scope: Scope) -> list[Review]:
    record_key = evidence.test.record_key
    reviews = [
        review_of(agent, opinions, scope.judge_name, record_key=record_key)
        for agent, opinions in evidence.opinions.items()
    ]
    if evidence.static:
        findings = evidence.static.findings
        reviews.append(
            Review(
                agent="static_verifier",
                dimension="robustness",
                status=status_of(findings),
                record_key=record_key,
                findings=findings,
            )
        )
    return reviews
