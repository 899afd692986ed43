"""This module puts the whole report together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from scoring.model.accounts import Accounts
from scoring.model.agents import Judge
from scoring.model.coverage import Coverage, CoverageMap, coverage_of
from scoring.model.crashes import crash_reason
from scoring.model.inventory import Inventory
from scoring.model.mutants import MutationPlan
from scoring.model.pairs import undeliverable
from scoring.model.reviews import Artifact
from scoring.model.scope import Mode, Scope
from scoring.model.values import Value
from scoring.model.waivers import Waiver
from scoring.report.change import ChangeReport, change_report
from scoring.report.faults import faults_of
from scoring.report.fixes import Fix, fixes_of
from scoring.report.gaps import gaps_in
from scoring.report.mutants import MutantReport, MutationScope, mutant_report, mutation_scope
from scoring.report.projects import ProjectReport, project_report
from scoring.report.requirements import RequirementReport, requirement_report
from scoring.report.runtime import RuntimeTrace, StabilityReport
from scoring.report.tests import TestReport, test_report
from scoring.report.threshold import why_under
from scoring.report.unnoticed import unnoticed_in
from scoring.report.warnings import runtime_warnings, unused_waivers, what_is_not_mutated
from scoring.scores.dynamic.predictions import MutationCalibration, ResultOutcome, mutation_calibration, outcomes_of
from scoring.scores.evidence import ProjectEvidence, SuiteEvidence, TestEvidence
from scoring.scores.matrix import Matrix, MutationScore

T = TypeVar("T")

SCHEMA_VERSION = 1


class ProjectInventory(Value):
    project_id: str
    source_folder: str | None
    entry_page: str | None
    record_keys: tuple[str, ...]
    application_version: str | None = None
    """It hashes the application's files without the tests."""
    has_all_mutants: bool = False
    """No cap, pattern or choice of operators has left a mutant out."""
    includes_caught_mutants: bool = False
    """`--baseline` has added those of an earlier run that still exist."""


class RunHealth(Value):
    unfinished_tests: int
    engines_differ: int
    jobs_left: dict[str, int]
    """It counts, by kind, the jobs that are known. Others may follow from them."""
    budgets_spent: tuple[str, ...]
    """These are the flags of the budgets that stopped the run."""
    outages: int
    """It counts the jobs that were set aside because something outside kept failing."""


class Evaluation(Value):
    """The content of `evaluation.json`. Tests, requirements and projects are in input order."""

    schema_version: int = SCHEMA_VERSION
    run_id: str
    complete: bool
    mode: Mode
    semantic_mode: str
    judge: Judge
    model: str | None
    accounts: Accounts
    config: dict[str, Any]
    run_health: RunHealth
    runtime_warnings: list[str]
    gate_failures: list[str]
    """They say why the run does not pass `--fail-under`, if that was given."""
    waivers: tuple[Waiver, ...]
    since: ChangeReport | None = None
    """It is there in a run with `--since`, whose other parts cover only the tests that ran and the changed lines."""
    fixes: list[Fix]
    inventories: list[ProjectInventory]
    projects: list[ProjectReport]
    requirements: list[RequirementReport]
    tests: list[TestReport]
    mutation_analyses: dict[str, MutationScore]
    mutation_results: dict[str, list[MutantReport]]
    mutation_scopes: dict[str, MutationScope] = {}
    runtime_traces: dict[str, RuntimeTrace]
    stability_reports: dict[str, StabilityReport]
    coverage_reports: dict[str, Coverage]
    mutation_calibration: MutationCalibration | None
    artifacts: list[Artifact]


def evaluation_of(
    evidence: Sequence[TestEvidence],
    suites: Sequence[SuiteEvidence],
    projects: Mapping[str, ProjectEvidence],
    inventory: Inventory,
    scope: Scope,
    *,
    accounts: Accounts,
    budgets_spent: Sequence[str],
    run_id: str,
    config: dict[str, Any],
) -> Evaluation:
    by_project = _grouped(evidence, lambda known: known.test.project_id)
    plans = {project: known.plan for project, known in projects.items() if known.plan}
    maps = {project: known.coverage_map for project, known in projects.items()}
    matrices = {project: _matrix(plans.get(project), found) for project, found in by_project.items()}
    analyses = {project: matrices[project].project_score() for project in by_project if project in plans}
    change = scope.since
    # With `--since`, a test that was not edited meets only the mutants that others missed, which is no fair sample.
    scored = [known for known in evidence if change is None or known.test.record_key in change.edited_tests]
    of_tests = matrices
    of_requirements = matrices
    if change:
        of_tests = {project: matrix.of_only(change.edited_tests) for project, matrix in matrices.items()}
        of_requirements = {project: matrix.of_only(()) for project, matrix in matrices.items()}
    tests = [_report_or_set_aside(known, of_tests, maps, scope) for known in evidence]
    in_suite = _grouped(tests, lambda test: test.suite_key)
    requirements = [
        requirement_report(
            known,
            in_suite[known.suite.key],
            of_requirements[known.suite.tests[0].project_id],
            partial=known.suite.key in inventory.partial_suites,
        )
        for known in suites
    ]
    tests_of = _grouped(tests, lambda test: test.project_id)
    requirements_of = _grouped(requirements, lambda requirement: requirement.project_id)
    waiting_suites = {requirement.suite_key for requirement in requirements if not requirement.complete}
    unfinished = sum(not test.complete or test.suite_key in waiting_suites for test in tests)
    pending = [known.pending for known in evidence] + [known.pending for known in suites]
    jobs_left = sum(pending, Counter[str]())
    results = {
        project: [mutant_report(mutant, matrices[project]) for mutant in plans[project].mutants] for project in analyses
    }
    coverages = {project: _coverage(maps[project], found) for project, found in by_project.items()}
    if change and len(evidence) < change.all_tests:
        coverages = dict.fromkeys(coverages)
    surveys = {project: known.survey for project, known in projects.items() if known.survey}
    faults = list(faults_of(tests, requirements))
    for project, mutants in results.items():
        faults += unnoticed_in(project, mutants, tests_of[project], is_a_selection=inventory.is_a_selection)
    is_whole = not (unfinished or inventory.shard or inventory.is_a_selection or change)
    for project, survey in surveys.items():
        coverage = coverages.get(project)
        if coverage and is_whole:
            faults += gaps_in(project, survey, coverage)
    fixes = fixes_of(faults, scope.waivers)
    warnings = list(inventory.warnings)
    if inventory.shard:
        warnings.append("This is one shard. A project's figures hold only after `e2eval merge`.")
    for project, plan in plans.items():
        notes = what_is_not_mutated(
            plan, inventory.applications.get(project), surveys.get(project), by_project[project], change
        )
        warnings += [f"{project}: {note}" for note in notes]
    warnings += runtime_warnings(evidence, suites)
    if not (unfinished or change):
        warnings += unused_waivers(scope.waivers, fixes)
    gate_failures = []
    if scope.fail_under is not None and (tests or not change):
        gate_failures = why_under(scope.fail_under, tests, fixes, complete=not unfinished)
    return Evaluation(
        run_id=run_id,
        complete=not unfinished,
        mode=scope.mode,
        semantic_mode="live" if scope.judge is Judge.MODEL else "offline",
        judge=scope.judge,
        model=scope.model,
        accounts=accounts,
        config=config,
        run_health=RunHealth(
            unfinished_tests=unfinished,
            engines_differ=sum(bool(known.overruled) for known in evidence),
            jobs_left=jobs_left,
            budgets_spent=tuple(budgets_spent) if unfinished else (),
            outages=jobs_left["set_aside"],
        ),
        runtime_warnings=warnings,
        gate_failures=gate_failures,
        waivers=scope.waivers,
        since=change_report(change, by_project, projects, results) if change else None,
        fixes=fixes,
        inventories=[_inventory(found, inventory, plans.get(project), scope) for project, found in tests_of.items()],
        projects=[
            project_report(tests_of[project], requirements_of[project], analyses.get(project), coverages[project])
            for project in by_project
        ],
        requirements=requirements,
        tests=tests,
        mutation_analyses=analyses,
        mutation_results=results,
        mutation_scopes={
            project: mutation_scope(plan, surveys.get(project)) for project, plan in plans.items() if plan.is_served
        },
        runtime_traces={test.record_key: test.runtime_trace for test in tests if test.runtime_trace},
        stability_reports={test.record_key: test.stability for test in tests if test.stability},
        coverage_reports={test.record_key: test.coverage for test in tests if test.coverage},
        mutation_calibration=_calibration(scored) if analyses else None,
        artifacts=_artifacts(evidence),
    )


def report_of_one(known: TestEvidence, plan: MutationPlan | None, scope: Scope) -> TestReport:
    project_id = known.test.project_id
    return _report_or_set_aside(known, {project_id: _matrix(plan, [known])}, {project_id: None}, scope)


def _report_or_set_aside(
    known: TestEvidence, matrices: Mapping[str, Matrix], maps: Mapping[str, CoverageMap | None], scope: Scope
) -> TestReport:
    """A test that cannot be scored is reported as unfinished, with the reason."""
    project_id = known.test.project_id
    try:
        return test_report(known, matrices[project_id], maps[project_id], scope)
    except Exception as error:  # noqa: BLE001 - one test must not cost the others their report
        known.set_aside(crash_reason("scoring the test", error))
        return test_report(TestEvidence(known.test, pending=known.pending), _matrix(None, ()), None, scope)


def _coverage(everything: CoverageMap | None, evidence: Sequence[TestEvidence]) -> Coverage | None:
    runs = [known.coverage for known in evidence if known.coverage]
    if not everything or not runs:
        return None
    return coverage_of(everything, runs, in_detail=True)


def _artifacts(evidence: Sequence[TestEvidence]) -> list[Artifact]:
    runs = (run for known in evidence for run in known.traced_runs)
    return list(dict.fromkeys(artifact for run in runs for artifact in run.trace.artifacts))


def _calibration(evidence: Sequence[TestEvidence]) -> MutationCalibration:
    outcomes: list[ResultOutcome] = []
    for known in evidence:
        if known.static is None:
            continue
        if row := known.row:
            outcomes += outcomes_of(known.test.record_key, known.static.facts.data_flow, row)
    return mutation_calibration(outcomes)


def _matrix(plan: MutationPlan | None, evidence: Sequence[TestEvidence]) -> Matrix:
    rows = {}
    for known in evidence:
        if row := known.row:
            rows[known.test.record_key] = row
    undelivered: frozenset[str] = frozenset()
    if plan and plan.is_served:
        delivered = {mutant_id for known in evidence for control in known.controls for mutant_id in control.delivered}
        delivered.update(*(row.pairs for row in rows.values()))
        undelivered = frozenset(mutant.mutant_id for mutant in plan.mutants if not mutant.target) - delivered
    return Matrix(
        plan.mutants if plan else (),
        rows,
        undelivered=undelivered,
        undeliverable=undeliverable([known.controls for known in evidence]),
        awaits_rows=any(known.pending and known.pairs is None for known in evidence),
        candidates=plan.candidates if plan else 0,
    )


def _inventory(
    tests: Sequence[TestReport], inventory: Inventory, plan: MutationPlan | None, scope: Scope
) -> ProjectInventory:
    project_id = tests[0].project_id
    application = inventory.applications.get(project_id)
    return ProjectInventory(
        project_id=project_id,
        application_version=scope.application_versions.get(project_id),
        has_all_mutants=plan is not None and plan.is_whole,
        includes_caught_mutants=plan is not None and plan.has_required_mutants,
        source_folder=application.folder if application else None,
        entry_page=application.entry_page if application else None,
        record_keys=tuple(test.record_key for test in tests),
    )


def _grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
