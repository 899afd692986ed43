"""Notes which commit a run is of, and reads from an earlier run which functions each test reached."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from actors.log.events import RunStarted
from actors.log.state import State
from actors.planning.plan import evidence_of, projects
from e2eval.errors import InputError
from e2eval.run.folder import LOG_FILE
from e2eval.run.reading import read_from_log
from e2eval.run.since.files import own_files
from e2eval.run.since.git import ChangedFile, Repository
from scoring.model.changes import Checkout, Reach, TestReach
from scoring.model.coverage import CoverageMap
from scoring.model.inventory import Inventory
from scoring.model.values import digest
from scoring.scores.evidence import TestEvidence


def checkout_of(inventory: Inventory, output: Path) -> Checkout | None:
    """Returns None unless all the applications lie in one repository that has a commit."""
    applications = list(inventory.applications.values())
    if not applications:
        return None
    try:
        repository = Repository.around(Path(applications[0].folder))
        commit = repository.commit_of("HEAD")
        if commit is None:
            return None
        changed = repository.changed_files(commit)
        files: list[ChangedFile] = []
        for application in applications:
            files += own_files(repository, application, changed, inventory.tests, output).values()
        uncommitted = {file.path: hash_of(repository.root / file.path) for file in files}
    except (InputError, ValueError, OSError):
        return None
    return Checkout(commit=commit, uncommitted=uncommitted)


def hash_of(file: Path) -> str:
    if not file.is_file():
        return ""
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]


def conditions_of(started: RunStarted) -> str:
    browser = started.browser
    assert browser
    return digest(browser.host, browser.outside_files, browser.locale, browser.viewport, browser.stubs)


def reach_in(output: Path) -> Reach | None:
    """Returns None if the folder has no run that says so. A log that cannot be read is for the start to refuse."""
    if not (output / LOG_FILE).is_file():
        return None
    try:
        return read_from_log(output, _reach_of)
    except InputError:
        return None


def _reach_of(state: State) -> Reach | None:
    started = state.current
    if started.scope.since:
        return started.reach
    if started.checkout is None or started.browser is None:
        return None
    maps = {project: known.coverage_map for project, known in projects(state).items() if known.coverage_map}
    evidence = [evidence_of(state, test) for test in started.inventory.tests]
    # What a build has run reaches every test, although none is seen to run it.
    built = {file for known in evidence if known.coverage for file in known.coverage.run_by_build}
    functions = {
        project: {file: _function_lines(found, file, range(len(units))) for file, units in found.files.items()}
        for project, found in maps.items()
    }
    tests = {}
    for known in evidence:
        reach = _reach_of_test(known, maps.get(known.test.project_id))
        if reach:
            tests[known.test.record_key] = reach
    return Reach(
        checkout=started.checkout,
        conditions=conditions_of(started),
        functions={
            project: {file: lines for file, lines in files.items() if file not in built}
            for project, files in functions.items()
        },
        tests=tests,
        needs_its_order=any(known.dependence or known.test.row or known.test.has_no_rows for known in evidence),
    )


def _reach_of_test(known: TestEvidence, everything: CoverageMap | None) -> TestReach | None:
    if everything is None or known.coverage is None or known.baseline is None:
        return None
    if not (known.baseline.passed and known.coverage.run.passed) or known.why_mutants_do_not_count:
        return None
    covered = {file: positions for file, positions in known.coverage.covered.items() if file in everything.files}
    return TestReach(
        line=known.test.line,
        seconds=known.baseline.seconds,
        functions={file: _function_lines(everything, file, positions) for file, positions in covered.items()},
    )


def _function_lines(everything: CoverageMap, file: str, positions: Sequence[int]) -> tuple[int, ...]:
    units = (everything.files[file][position] for position in positions)
    return tuple(sorted({unit.line for unit in units if unit.kind == "function"}))
