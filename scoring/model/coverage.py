"""Coverage says which statements, branches and functions ran. It is evidence to read, and never scores."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from scoring.model.runs import Run
from scoring.model.values import Value

UnitKind = Literal["statement", "branch", "function"]


class CoverageMethod(StrEnum):
    CDP = "cdp"
    ISTANBUL = "istanbul"


class Unit(NamedTuple):
    kind: UnitKind
    line: int
    name: str = ""


class CoverageMap(Value):
    """The map lists all that there is to cover in an application, by file."""

    method: CoverageMethod
    files: dict[str, tuple[Unit, ...]]


class CoverageRun(Value):
    run: Run
    covered: dict[str, tuple[int, ...]]
    """It maps each file to the positions in the map of the units that ran. A source is there once it is loaded."""
    on_server: tuple[str, ...] = ()
    in_pages: tuple[str, ...] = ()
    """Both list the instrumented sources that ran there."""
    run_by_build: tuple[str, ...] = ()
    """The build has run a function of each of these."""
    rebuilt: tuple[str, ...] = ()
    """The build writes or removes these page scripts."""
    contacts: tuple[str, ...] = ()
    """The server reached these outside its worker, and the user has not allowed them."""
    broken_by: str | None = None
    """It says how the test fails, if it does so only on the instrumented copy."""


class Shares(Value):
    """Each share is a percentage, or None where there is nothing of the kind."""

    statement_coverage: float | None
    branch_coverage: float | None
    function_coverage: float | None


class FileCoverage(Shares):
    file_path: str
    missed_lines: tuple[int, ...]
    """On these lines a statement, a branch or a function starts that did not run."""
    units: tuple[tuple[Unit, int], ...] = ()
    """For a project, it lists each unit and how many tests ran it."""

    @property
    def counts_by_line(self) -> dict[int, int]:
        """Maps each line on which statements start to the count of the one that ran least."""
        ordered = sorted(self.units, key=lambda found: (found[0].line, -found[1]))
        return {unit.line: count for unit, count in ordered if unit.kind == "statement"}


class Coverage(Shares):
    method: CoverageMethod
    status: Literal["PASS", "WARNING"]
    """It is WARNING where a test did not run to its end, so that it may cover more once it does."""
    files: tuple[FileCoverage, ...]


def coverage_of(everything: CoverageMap, runs: Sequence[CoverageRun], *, in_detail: bool = False) -> Coverage:
    """Returns what any of the runs covered."""
    marked = {}
    for file, units in everything.files.items():
        covered = Counter(position for run in runs for position in set(run.covered.get(file, ())))
        marked[file] = [(unit, covered[position]) for position, unit in enumerate(units)]
    files = (
        FileCoverage(
            file_path=file,
            missed_lines=tuple(sorted({unit.line for unit, ran in units if not ran})),
            units=tuple(units) if in_detail else (),
            **_shares(units),
        )
        for file, units in marked.items()
    )
    return Coverage(
        method=everything.method,
        status="PASS" if all(run.run.passed for run in runs) else "WARNING",
        files=tuple(files),
        **_shares([unit for units in marked.values() for unit in units]),
    )


def _shares(units: Sequence[tuple[Unit, int]]) -> dict[str, float | None]:
    shares = {}
    for kind in ("statement", "branch", "function"):
        ran = [count > 0 for unit, count in units if unit.kind == kind]
        shares[f"{kind}_coverage"] = 100 * sum(ran) / len(ran) if ran else None
    return shares
