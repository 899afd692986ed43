"""This part of the report gives a project's averages and counts."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from scoring.causes.attribution.origins import Origin
from scoring.model.coverage import Coverage
from scoring.model.runs import Outcome
from scoring.model.scope import Mode
from scoring.model.values import Value
from scoring.report.requirements import RequirementReport, flaky_count, mean_dimension
from scoring.report.tests import TestReport
from scoring.scores.formulas import mean_of_known
from scoring.scores.matrix import MutationScore
from scoring.scores.risk import Risk
from scoring.scores.verdicts import TestVerdict


class ProjectReport(Value):
    project_id: str
    evaluation_mode: Mode
    test_count: int
    requirement_count: int
    flaky_test_count: int
    average_test_quality_score: float | None
    average_basic_test_quality_score: float | None
    average_full_test_quality_score: float | None
    unscored_test_count: int
    """These score N/A, and so are left out of the current mode's average."""
    without_runtime_evidence_count: int
    """These have a Full score, and are left out too."""
    average_requirement_adequacy_score: float | None
    unscored_requirement_count: int
    runtime_pass_rate: float | None
    mutation_score: float | None
    unknown_rate: float
    verdict_counts: dict[TestVerdict, int] = {}
    risk_counts: dict[Risk, int]
    outcome_counts: dict[Outcome, int]
    origin_counts: dict[Origin, int]
    coverage: Coverage | None


def project_report(
    tests: Sequence[TestReport],
    requirements: Sequence[RequirementReport],
    mutation: MutationScore | None,
    coverage: Coverage | None,
) -> ProjectReport:
    first = tests[0]
    average = mean_of_known(test.comparable_score for test in tests)
    adequacies = [requirement.requirement_adequacy_score for requirement in requirements]
    return ProjectReport(
        project_id=first.project_id,
        evaluation_mode=first.evaluation_mode,
        test_count=len(tests),
        requirement_count=len(requirements),
        flaky_test_count=flaky_count(tests),
        average_test_quality_score=average,
        average_basic_test_quality_score=mean_of_known(test.basic_test_quality_score for test in tests),
        average_full_test_quality_score=average if first.evaluation_mode is Mode.FULL else None,
        unscored_test_count=sum(test.test_quality_score is None for test in tests),
        without_runtime_evidence_count=sum(
            test.lacks_runtime_evidence and test.test_quality_score is not None for test in tests
        ),
        average_requirement_adequacy_score=mean_of_known(adequacies),
        unscored_requirement_count=adequacies.count(None),
        runtime_pass_rate=mean_dimension(tests, "runtime_result"),
        mutation_score=mutation.score if mutation else None,
        unknown_rate=fmean(1 - test.confidence_coverage for test in tests),
        verdict_counts=Counter(test.verdict for test in tests),
        risk_counts=Counter(test.risk for test in tests),
        outcome_counts=Counter(test.runtime.status for test in tests if test.runtime),
        origin_counts=Counter(test.origin for test in tests if test.origin),
        coverage=coverage,
    )
