"""LCOV. A count is the number of tests that ran the line, branch or function."""

from collections.abc import Iterator

from e2eval.reports import wording
from e2eval.reports.reported import Reported
from scoring.coverage import FileCoverage


def lcov(reported: Reported) -> str:
    return "".join(
        f"{line}\n"
        for project in reported.run.projects
        for file in (project.coverage.files if project.coverage else ())
        for line in _record(reported.application_path(project.project_id, file.file_path), file)
    )


def _record(path: str, file: FileCoverage) -> Iterator[str]:
    functions = [(unit, count) for unit, count in file.units if unit.kind == "function"]
    branches = [(unit, count) for unit, count in file.units if unit.kind == "branch"]
    names = [
        f"{wording.printable(unit.name).replace(',', ' ') or 'anonymous'}_{n}" for n, (unit, _) in enumerate(functions)
    ]
    lines = file.counts_by_line
    yield f"SF:{wording.printable(path, 4096)}"
    yield from (f"FN:{unit.line},{name}" for name, (unit, _) in zip(names, functions, strict=True))
    yield from (f"FNDA:{count},{name}" for name, (_, count) in zip(names, functions, strict=True))
    yield from (f"FNF:{len(functions)}", f"FNH:{sum(count > 0 for _, count in functions)}")
    yield from (f"BRDA:{unit.line},0,{number},{count}" for number, (unit, count) in enumerate(branches))
    yield from (f"BRF:{len(branches)}", f"BRH:{sum(count > 0 for _, count in branches)}")
    yield from (f"DA:{line},{count}" for line, count in lines.items())
    yield from (f"LF:{len(lines)}", f"LH:{sum(count > 0 for count in lines.values())}", "end_of_record")
