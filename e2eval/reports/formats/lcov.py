"""Writes LCOV. A count is the number of tests that ran the line, branch or function."""

from collections import defaultdict
from collections.abc import Iterator

from e2eval.reports import wording
from e2eval.reports.reported import Reported
from scoring.model.coverage import FileCoverage, UnitKind


def lcov(reported: Reported) -> str:
    lines: list[str] = []
    for project in reported.run.projects:
        if not project.coverage:
            continue
        for file in project.coverage.files:
            if file.units:
                lines += record_of(reported.application_path(project.project_id, file.file_path), file)
    return "".join(f"{line}\n" for line in lines)


def record_of(path: str, file: FileCoverage) -> Iterator[str]:
    """genhtml refuses a record whose lines, branches and functions do not agree, so they are made to."""
    branches = _counts_of(file, "branch")
    lines = file.counts_by_line
    for line, counts in _counts_of(file, "function").items():
        lines.setdefault(line, max(counts))
    for line, counts in branches.items():
        lines[line] = max(lines.get(line, 0), *counts)
        if lines[line] and not any(counts):
            counts.append(lines[line])  # the tests went the other way, which has no code on this line
    yield f"SF:{wording.printable(path, 4096)}"
    yield from _functions(file)
    yield from _branches(branches)
    for line, count in sorted(lines.items()):
        yield f"DA:{line},{count}"
    yield from _totals("L", list(lines.values()))
    yield "end_of_record"


def _counts_of(file: FileCoverage, kind: UnitKind) -> dict[int, list[int]]:
    """Returns the counts of the units of that kind, by line."""
    found = defaultdict(list)
    for unit, count in file.units:
        if unit.kind == kind:
            found[unit.line].append(count)
    return found


def _functions(file: FileCoverage) -> Iterator[str]:
    functions = [(unit, count) for unit, count in file.units if unit.kind == "function"]
    counts = {}
    for number, (unit, count) in enumerate(functions):
        name = wording.printable(unit.name).replace(",", " ") or "anonymous"
        counts[f"{name}_{number}"] = count
        yield f"FN:{unit.line},{name}_{number}"
    for name, count in counts.items():
        yield f"FNDA:{count},{name}"
    yield from _totals("FN", list(counts.values()))


def _branches(by_line: dict[int, list[int]]) -> Iterator[str]:
    for line, counts in sorted(by_line.items()):
        for number, count in enumerate(counts):
            yield f"BRDA:{line},0,{number},{count}"
    yield from _totals("BR", [count for counts in by_line.values() for count in counts])


def _totals(prefix: str, counts: list[int]) -> Iterator[str]:
    """Yields how many were found, and how many hit."""
    yield f"{prefix}F:{len(counts)}"
    yield f"{prefix}H:{len(counts) - counts.count(0)}"
