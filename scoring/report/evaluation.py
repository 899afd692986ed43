"""The whole report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from scoring.evidence import TestEvidence
from scoring.inventory import Inventory
from scoring.mutation.matrix import Matrix, MutationScore
from scoring.mutation.mutants import MutationPlan
from scoring.report.mutants import MutantReport, mutant_report
from scoring.report.projects import ProjectReport, project_report
from scoring.report.requirements import RequirementReport, requirement_report
from scoring.report.runtime import RuntimeTrace, StabilityReport
from scoring.report.scope import Mode, Scope
from scoring.report.tests import TestReport, test_report
from scoring.report.warnings import runtime_warnings
from scoring.values import Value

T = TypeVar("T")

SCHEMA_VERSION = 1


class ProjectInventory(Value):
    project_id: str
    source_folder: str | None
    entry_page: str | None
    record_keys: tuple[str, ...]


class RunHealth(Value):
    unfinished_tests: int
    engines_differ: int


class Evaluation(Value):
    """The content of `evaluation.json`. Tests, requirements and projects are in input order."""

    schema_version: int = SCHEMA_VERSION
    run_id: str
    complete: bool
    mode: Mode
    semantic_mode: str = "offline"
    model: str | None = None
    config: dict[str, Any]
    run_health: RunHealth
    runtime_warnings: list[str]
    inventories: list[ProjectInventory] = []
    projects: list[ProjectReport] = []
    requirements: list[RequirementReport] = []
    tests: list[TestReport] = []
    mutation_analyses: dict[str, MutationScore] = {}
    mutation_results: dict[str, list[MutantReport]] = {}
    runtime_traces: dict[str, RuntimeTrace] = {}
    stability_reports: dict[str, StabilityReport] = {}


def evaluation_of(
    evidence: Sequence[TestEvidence],
    plans: Mapping[str, MutationPlan],
    inventory: Inventory,
    scope: Scope,
    *,
    run_id: str,
    config: dict[str, Any],
) -> Evaluation:
    unfinished = sum(bool(known.pending) for known in evidence)
    evaluation = Evaluation(
        run_id=run_id,
        complete=not unfinished,
        mode=scope.mode,
        config=config,
        run_health=RunHealth(
            unfinished_tests=unfinished, engines_differ=sum(bool(known.overruled) for known in evidence)
        ),
        runtime_warnings=[*inventory.warnings, *runtime_warnings(evidence)],
    )
    for project_id, of_project in _grouped(evidence, lambda known: known.test.project_id).items():
        _add_project(evaluation, of_project, plans.get(project_id), inventory, scope)
    position = {test.record_key: index for index, test in enumerate(inventory.tests)}
    evaluation.tests.sort(key=lambda test: position[test.record_key])
    return evaluation


def _add_project(
    evaluation: Evaluation,
    evidence: Sequence[TestEvidence],
    plan: MutationPlan | None,
    inventory: Inventory,
    scope: Scope,
) -> None:
    project_id = evidence[0].test.project_id
    matrix = Matrix(
        plan.mutants if plan else (),
        {known.test.record_key: row for known in evidence if (row := known.row)},
        awaits_rows=any(known.pending and known.pairs is None for known in evidence),
    )
    tests = {known.test.record_key: test_report(known, matrix, scope) for known in evidence}
    requirements = [
        requirement_report(
            suite_key,
            [tests[known.test.record_key] for known in suite],
            matrix,
            partial=suite_key in inventory.partial_suites,
        )
        for suite_key, suite in _grouped(evidence, lambda known: known.test.suite_key).items()
    ]
    if plan:
        evaluation.mutation_analyses[project_id] = matrix.project_score()
        evaluation.mutation_results[project_id] = [mutant_report(mutant, matrix) for mutant in plan.mutants]
    application = inventory.applications.get(project_id)
    evaluation.inventories.append(
        ProjectInventory(
            project_id=project_id,
            source_folder=application.folder if application else None,
            entry_page=application.entry_page if application else None,
            record_keys=tuple(tests),
        )
    )
    mutation = evaluation.mutation_analyses.get(project_id)
    evaluation.projects.append(project_report(list(tests.values()), requirements, mutation))
    evaluation.requirements.extend(requirements)
    evaluation.tests.extend(tests.values())
    evaluation.runtime_traces.update({key: t.runtime_trace for key, t in tests.items() if t.runtime_trace})
    evaluation.stability_reports.update({key: t.stability for key, t in tests.items() if t.stability})


def _grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
