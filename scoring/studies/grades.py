"""Grades are E2EDev's figures for generated applications, over all tests and over those that deserve trust."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from scoring.comparing.comparison import OverallChange, overall_change
from scoring.model.values import Value
from scoring.report.evaluation import Evaluation
from scoring.report.tests import TestReport
from scoring.scores.formulas import GRADE_WEIGHTS
from scoring.scores.statistics import bootstrap_interval


class Figures(Value):
    """Each figure runs from 0 to 1. It is None while a test that counts has not run, or if none counts."""

    req_accuracy: float | None
    test_case_accuracy: float | None
    final_score: float | None


class ProjectGrade(Figures):
    project_id: str
    is_missing: bool
    tests: int
    failed: tuple[str, ...]


class GradedSet(Figures):
    name: str
    interval: tuple[float, float] | None
    """This is the 95% interval of the final score, over projects."""
    trustworthy: Figures | None
    missing_applications: tuple[str, ...]
    not_run: tuple[str, ...]
    """This machine could not run these tests, such as for a missing package. They count as failed."""
    projects: tuple[ProjectGrade, ...]


class Duel(Value):
    better: str
    worse: str
    difference: OverallChange | None
    """This is the difference in final score, in points from 0 to 100, over the projects that both have."""


class Grade(Figures):
    """The figures at the top are those of the first folder given."""

    schema_version: int = 1
    complete: bool
    official: bool
    trustworthy_tests: int | None
    leaderboard: tuple[GradedSet, ...]
    duels: tuple[Duel, ...]


def trustworthy_tests(reference: Evaluation) -> set[str]:
    """Only a steady test has a mutation report."""
    return {test.record_key for test in reference.tests if test.mutation and test.mutation.killed}


def grade_of(
    runs: Mapping[str, Evaluation], trusted: Collection[str] | None, *, official: bool, complete: bool
) -> Grade:
    entries = [_graded_set(name, run, trusted, official) for name, run in runs.items()]
    ranked = sorted(entries, key=lambda entry: -1 if entry.final_score is None else entry.final_score, reverse=True)
    graded = {test.record_key for run in runs.values() for test in run.tests}
    return Grade(
        **{name: getattr(entries[0], name) for name in Figures.model_fields},
        complete=complete,
        official=official,
        trustworthy_tests=None if trusted is None else len(graded.intersection(trusted)),
        leaderboard=tuple(ranked),
        duels=tuple(_duel(*pair) for pair in combinations(ranked, 2)),
    )


def _graded_set(name: str, run: Evaluation, trusted: Collection[str] | None, official: bool) -> GradedSet:
    missing = [found.project_id for found in run.inventories if found.source_folder is None]
    tests = [test for test in run.tests if not (official and test.project_id in missing)]
    projects = _projects(tests, missing)
    figures = _mean(projects)
    interval = None
    if figures.final_score is not None:
        interval = bootstrap_interval([project.final_score or 0 for project in projects], fmean)
    trustworthy = None
    if trusted is not None:
        trusted_tests = [test for test in tests if test.record_key in trusted]
        trustworthy = _mean(_projects(trusted_tests, missing))
    return GradedSet(
        **dict(figures),
        name=name,
        interval=interval,
        trustworthy=trustworthy,
        missing_applications=tuple(missing),
        not_run=tuple(
            test.record_key for test in tests if test.complete and test.runtime and test.runtime.status == "env_error"
        ),
        projects=tuple(projects),
    )


def _projects(tests: Sequence[TestReport], missing: Collection[str]) -> list[ProjectGrade]:
    by_project = defaultdict(list)
    for test in tests:
        by_project[test.project_id].append(test)
    return [_project(own, is_missing=project in missing) for project, own in by_project.items()]


def _project(tests: Sequence[TestReport], *, is_missing: bool) -> ProjectGrade:
    failed = [test for test in tests if not test.runtime or test.runtime.failure]
    by_requirement = 1 - len({test.suite_key for test in failed}) / len({test.suite_key for test in tests})
    by_test = 1 - len(failed) / len(tests)
    is_known = is_missing or all(test.complete for test in tests)
    return ProjectGrade(
        req_accuracy=by_requirement if is_known else None,
        test_case_accuracy=by_test if is_known else None,
        final_score=GRADE_WEIGHTS[0] * by_requirement + GRADE_WEIGHTS[1] * by_test if is_known else None,
        project_id=tests[0].project_id,
        is_missing=is_missing,
        tests=len(tests),
        failed=tuple(test.record_key for test in failed if test.complete),
    )


def _mean(projects: Sequence[ProjectGrade]) -> Figures:
    means: dict[str, float | None] = dict.fromkeys(Figures.model_fields)
    for name in Figures.model_fields:
        values = [getattr(project, name) for project in projects]
        if values and None not in values:
            means[name] = fmean(values)
    return Figures(**means)


def _duel(better: GradedSet, worse: GradedSet) -> Duel:
    theirs = {project.project_id: project.final_score for project in worse.projects}
    pairs = [(project.final_score, theirs.get(project.project_id)) for project in better.projects]
    differences = [100 * (ours - other) for ours, other in pairs if ours is not None and other is not None]
    return Duel(better=better.name, worse=worse.name, difference=overall_change(differences))
