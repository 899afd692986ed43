"""Works out what the map of an application and the views of its files need."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from e2eval.reports.page.listing import Line, lines_of
from e2eval.reports.reported import Reported
from scoring.model.pairs import Verdict
from scoring.report.guarding import Guard, GuardedFile, count_lines, risk_order
from scoring.report.mutants import MutantReport

GUARDS = {
    Guard.GUARDED: ("guarded", "each fault that was put there made a test fail"),
    Guard.UNCHECKED: ("reached but unchecked", "a test runs it, and passes with a fault in it"),
    Guard.UNREACHED: ("never reached", "no test of this run gets there"),
    Guard.UNTRIED: ("not tried", "a test runs it, but no fault was fully tried there"),
}


class Part(NamedTuple):
    """It is one row of a map: a file, or a whole project."""

    name: str
    view: str
    counts: Counter[Guard]


class Side(NamedTuple):
    name: str
    parts: list[Part]

    @property
    def counts(self) -> Counter[Guard]:
        return sum((part.counts for part in self.parts), Counter[Guard]())


def file_view(project_id: str, path: str) -> str:
    return f"file/{quote(project_id, safe=':')}/{quote(path, safe=':/')}"


def name_of(file: GuardedFile) -> str:
    """A response has lines of its own, even where it is made from one file of the project."""
    origins = {mutant.place.file for mutants in file.mutants.values() for mutant in mutants if mutant.origin}
    if len(origins) == 1:
        return f"{origins.pop()}, as the browser gets it"
    return file.path


def sides_of(files: Sequence[GuardedFile]) -> list[Side]:
    sides = {"Server": Side("Server", []), "Front end": Side("Front end", [])}
    for file in files:
        part = Part(name_of(file), file_view(file.project_id, file.path), lines_in(file))
        sides["Server" if file.is_on_server else "Front end"].parts.append(part)
    return [side for side in sides.values() if side.parts]


def sides_of_the_run(reported: Reported) -> list[Side]:
    """A run of several projects has one row for each of them."""
    projects = {project_id: files for project_id, files in reported.guarded.items() if files}
    if len(projects) <= 1:
        return sides_of([file for files in projects.values() for file in files])
    parts = [
        Part(project_id, f"application?at={quote(project_id, safe=':')}", count_lines(projects[project_id]))
        for project_id in sorted(projects, key=lambda project_id: risk_order(projects[project_id]))
    ]
    return [Side("Projects", parts)]


def most_at_risk(reported: Reported) -> Part | None:
    parts = [part for side in sides_of_the_run(reported) for part in side.parts if part.counts[Guard.UNCHECKED]]
    return max(parts, key=lambda part: part.counts[Guard.UNCHECKED], default=None)


def lines_in(file: GuardedFile) -> Counter[Guard]:
    return count_lines([file])


def all_lines(reported: Reported) -> Counter[Guard]:
    return count_lines(file for files in reported.guarded.values() for file in files)


def files_to_show(reported: Reported, project_id: str) -> dict[str, GuardedFile | None]:
    """Returns the files by path. One with no coverage and no mutant is there for the findings that cite it."""
    guarded = {file.path: file for file in reported.guarded[project_id]}
    others = (path for path in reported.projects[project_id].files if path not in guarded)
    return {**guarded, **dict.fromkeys(others)}


def source_of(reported: Reported, project_id: str, path: str) -> list[Line]:
    content = reported.projects[project_id].files.get(path)
    return lines_of(content.decode("utf-8-sig", errors="replace")) if content else []


def fate(mutant: MutantReport) -> tuple[str, str]:
    """Returns the class of its tag, and the words."""
    if mutant.status is Verdict.KILLED:
        return "killed", "caught"
    if mutant.status is Verdict.SKIPPED:
        return "skipped", "not fully tried"
    if mutant.status is not Verdict.SURVIVED:
        return mutant.status, mutant.status
    if mutant.suspected_equivalent:
        return "equivalent", "harmless"
    if mutant.survived_record_keys:
        return "survived", "not noticed"
    return "unreached", "never reached"
