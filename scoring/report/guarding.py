"""Says of each line of an application whether a test would notice if it were wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from scoring.report.change import LineStatus, line_status
from scoring.report.evaluation import Evaluation
from scoring.report.mutants import MutantReport
from scoring.report.projects import ProjectReport


class Guard(StrEnum):
    GUARDED = "guarded"
    """Each of its mutants makes some test fail."""
    UNCHECKED = "unchecked"
    """A test runs it, but one of its mutants fails no test."""
    UNREACHED = "unreached"
    UNTRIED = "untried"
    """A test runs it, and no mutant has shown more."""


class GuardedFile(NamedTuple):
    project_id: str
    path: str
    is_on_server: bool
    lines: dict[int, Guard]
    mutants: dict[int, list[MutantReport]]
    runs: dict[int, int]
    """This says how many tests ran each line."""


def guarded_files(evaluation: Evaluation, project: ProjectReport) -> list[GuardedFile]:
    """Returns the files that have coverage or mutants, those with the most lines at risk first."""
    runs = {file.file_path: file.counts_by_line for file in project.coverage.files} if project.coverage else {}
    mutants = defaultdict[str, dict[int, list[MutantReport]]](dict)
    scope = evaluation.mutation_scopes.get(project.project_id)
    on_server = set(scope.on_server if scope else ())
    for mutant in evaluation.mutation_results.get(project.project_id, ()):
        mutants[mutant.file].setdefault(mutant.line, []).append(mutant)
        if mutant.response and not mutant.response.is_fixed_text:
            on_server.add(mutant.file)
    files = []
    for path in sorted(runs.keys() | mutants.keys()):
        own_runs = runs.get(path, {})
        if not evaluation.complete:  # a test that is still to run may reach the others
            own_runs = {number: count for number, count in own_runs.items() if count}
        numbers = sorted(own_runs.keys() | mutants[path].keys())
        lines = {number: _guard_of(mutants[path].get(number, ()), own_runs.get(number)) for number in numbers}
        if lines:
            files.append(GuardedFile(project.project_id, path, path in on_server, lines, mutants[path], own_runs))
    return sorted(files, key=lambda file: risk_order([file]))


def count_lines(files: Iterable[GuardedFile]) -> Counter[Guard]:
    return Counter(guard for file in files for guard in file.lines.values())


def risk_order(files: Iterable[GuardedFile]) -> tuple[int, int]:
    counts = count_lines(files)
    return -counts[Guard.UNCHECKED], -counts[Guard.UNREACHED]


def _guard_of(mutants: Sequence[MutantReport], runs: int | None) -> Guard:
    status = line_status(mutants, is_missed=runs == 0, is_planned=True)
    if status is LineStatus.CAUGHT:
        return Guard.GUARDED
    if status is LineStatus.SURVIVED or (status is LineStatus.UNREACHED and runs):  # the test ran another part of it
        return Guard.UNCHECKED
    if status is LineStatus.UNREACHED or runs == 0:
        return Guard.UNREACHED
    return Guard.UNTRIED
