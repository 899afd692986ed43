"""This part of the report answers `--since`: would any test notice if a changed line were wrong?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from posixpath import normpath

from scoring.model.changes import Change, Head, changed_line_among
from scoring.model.coverage import Unit
from scoring.model.pairs import Verdict
from scoring.model.values import Value
from scoring.report.mutants import MutantReport
from scoring.scores.dynamic.survivors import edit_of
from scoring.scores.evidence import ProjectEvidence, TestEvidence


class LineStatus(StrEnum):
    UNREACHED = "unreached"
    """No test that passes runs the line."""
    SURVIVED = "survived"
    """Some mutant of the line fails no test."""
    CAUGHT = "caught"
    UNKNOWN = "unknown"
    """Its mutants are still to run, timed out or are invalid, or no test passes."""
    NOT_MUTATED = "not_mutated"


class LineReport(Value):
    project_id: str
    file: str
    path: str
    """It is the file's path from the repository's root."""
    line: int
    status: LineStatus
    mutant_ids: tuple[str, ...]
    caught: int
    survivors: tuple[str, ...]
    """Each says what a surviving mutant does."""


class ChangeReport(Value):
    ref: str
    commit: str
    tests_run: int
    all_tests: int
    why_all_run: str | None
    edited_record_keys: tuple[str, ...]
    uncounted_record_keys: tuple[str, ...]
    """These tests ran, but do not pass steadily, so they can notice nothing."""
    mutants: int
    caught: int
    is_a_sample: bool
    """A cap has left out some mutants of the changed lines."""
    lines: tuple[LineReport, ...]
    """Every changed line of code is here, without blank lines and comments."""

    @property
    def unnoticed(self) -> list[LineReport]:
        return [line for line in self.lines if line.status in (LineStatus.UNREACHED, LineStatus.SURVIVED)]

    @property
    def counts(self) -> Counter[LineStatus]:
        return Counter(line.status for line in self.lines)


def change_report(
    change: Change,
    evidence: Mapping[str, Sequence[TestEvidence]],
    projects: Mapping[str, ProjectEvidence],
    results: Mapping[str, Sequence[MutantReport]],
) -> ChangeReport:
    """All three mappings are by project."""
    lines: list[LineReport] = []
    for project_id, found in evidence.items():
        lines += _lines_of(project_id, change, found, projects[project_id], results.get(project_id, ()))
    tests = [known for found in evidence.values() for known in found]
    mutants = [mutant for found in results.values() for mutant in found]
    candidates = sum(project.plan.candidates for project in projects.values() if project.plan)
    return ChangeReport(
        ref=change.ref,
        commit=change.commit,
        tests_run=len(tests),
        all_tests=max(change.all_tests, len(tests)),
        why_all_run=change.why_all_run,
        edited_record_keys=change.edited_tests,
        uncounted_record_keys=[known.test.record_key for known in tests if not (known.pending or _counts(known))],
        mutants=len(mutants),
        caught=sum(mutant.status is Verdict.KILLED for mutant in mutants),
        is_a_sample=change.most_mutants is not None and change.most_mutants <= len(mutants) < candidates,
        lines=tuple(lines),
    )


def _counts(known: TestEvidence) -> bool:
    return known.baseline is not None and known.baseline.passed and not known.why_mutants_do_not_count


def _lines_of(
    project_id: str,
    change: Change,
    evidence: Sequence[TestEvidence],
    project: ProjectEvidence,
    mutants: Sequence[MutantReport],
) -> Iterator[LineReport]:
    is_finished = not any(known.pending for known in evidence)
    is_planned = project.plan is not None and any(map(_counts, evidence))
    for file, lines in change.lines.get(project_id, {}).items():
        on_line = _by_line([mutant for mutant in mutants if mutant.place.file == file], lines)
        missed = _missed_lines(file, project, evidence) if is_finished else set()
        for line in lines:
            own = on_line.get(line, [])
            survivors = [mutant for mutant in own if mutant.status is Verdict.SURVIVED]
            yield LineReport(
                project_id=project_id,
                file=file,
                path=normpath(f"{change.folders[project_id]}/{file}"),
                line=line,
                status=line_status(own, is_missed=line in missed, is_planned=is_planned),
                mutant_ids=[mutant.mutant_id for mutant in own],
                caught=sum(mutant.status is Verdict.KILLED for mutant in own),
                survivors=[edit_of(mutant) for mutant in survivors if not mutant.suspected_equivalent],
            )


def _by_line(mutants: Sequence[MutantReport], lines: dict[int, Head | None]) -> dict[int | None, list[MutantReport]]:
    found = defaultdict(list)
    for mutant in mutants:
        found[changed_line_among(lines, mutant.place.line, mutant.last_line)].append(mutant)
    return found


def line_status(mutants: Sequence[MutantReport], *, is_missed: bool, is_planned: bool) -> LineStatus:
    survivors = [mutant for mutant in mutants if mutant.status is Verdict.SURVIVED]
    if not mutants:
        if is_missed:
            return LineStatus.UNREACHED
        return LineStatus.NOT_MUTATED if is_planned else LineStatus.UNKNOWN
    if len(survivors) == len(mutants) and not any(mutant.survived_record_keys for mutant in survivors):
        return LineStatus.UNREACHED
    if any(not mutant.suspected_equivalent for mutant in survivors):
        return LineStatus.SURVIVED
    verdicts = {mutant.status for mutant in mutants}
    if Verdict.KILLED in verdicts and Verdict.SKIPPED not in verdicts:
        return LineStatus.CAUGHT
    return LineStatus.UNKNOWN


def _missed_lines(file: str, project: ProjectEvidence, evidence: Sequence[TestEvidence]) -> set[int]:
    """Returns the lines on which statements start and nothing ran, if every test that counts was measured."""
    counted = [known for known in evidence if _counts(known)]
    runs = [known.coverage for known in counted if known.coverage and known.coverage.run.passed]
    if not runs or len(runs) < len(counted) or any(file in run.run_by_build for run in runs):
        return set()
    units = _units_of(file, project)
    ran = {units[position].line for run in runs for position in run.covered.get(file, ()) if position < len(units)}
    return {unit.line for unit in units if unit.kind == "statement"} - ran


def _units_of(file: str, project: ProjectEvidence) -> Sequence[Unit]:
    """A source that the application does not load is not in the map. It is unreached, unless a build hides its runs."""
    if project.coverage_map and file in project.coverage_map.files:
        return project.coverage_map.files[file]
    survey = project.survey
    if survey and file in survey.sources.files and not survey.notes:
        return survey.sources.files[file].units
    return ()
