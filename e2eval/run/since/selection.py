"""Chooses the tests that a change needs. Wherever it is not known which those are, it chooses all."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from e2eval.run.since.files import ChangedCode, ProjectChange
from scoring.model.changes import Reach, TestReach
from scoring.model.inventory import Test
from scoring.runners import analyser_of


class UnknownReachError(Exception):
    """It is not known which tests reach the change. The message says why."""


class Edits(NamedTuple):
    tests: set[str]
    """These are the record keys of the new and edited tests."""
    unplaced: list[str]
    """These files of the tests have a change that lies in no one test, as in a hook."""


def edits_to(tests: Sequence[Test], change: ProjectChange) -> Edits:
    if change.has_edited_records:
        return Edits({test.record_key for test in tests}, [])
    if not change.test_files:
        return Edits(set(), [])
    places: set[tuple[str, tuple[int, ...]]] = set()
    for path, file in change.test_files.items():
        places.update((path, (line,)) for line in file.lines)
        places.update((path, sides) for sides in file.gaps)
    edited = set()
    unplaced = set(places)
    for test in tests:
        own_lines = analyser_of(test).verify(test).own_lines
        if own_lines is None:
            touched = {(path, lines) for path, lines in places if path in test.project.files}
        else:
            touched = {(path, lines) for path, lines in places if own_lines.get(path, {}).keys() & set(lines)}
        if touched:
            edited.add(test.record_key)
        unplaced -= touched
    code = {file.path for file in change.code}
    # A feature's own heading, or a scenario that is gone, changes nothing that another test runs.
    features = {test.file for test in tests if test.has_gherkin}
    return Edits(edited, sorted({path for path, _ in unplaced} - code - features))


def reaching_tests(
    tests: Sequence[Test], change: ProjectChange, edits: Edits, reach: Reach, unchanged: Collection[str]
) -> set[str]:
    """Returns the record keys of the tests that may reach the changed code. Raises UnknownReachError.

    A test runs as it did until it enters a function that has changed. So one that entered none still enters none.
    The files in `unchanged` were not committed, but the earlier run had them as they are now.
    """
    for path in [*change.others, *edits.unplaced]:
        if path not in unchanged:
            raise UnknownReachError(f"{path} has changed, which may change what any test reaches")
    measured = reach.functions.get(tests[0].project_id, {})
    changed = {(file.old_path, line) for file in change.code for line in _changed_functions(file, measured)}
    chosen = set()
    for test in tests:
        known = _reach_of(test, change, reach)
        if known is None or any(line in known.functions.get(path or "", ()) for path, line in changed):
            chosen.add(test.record_key)
    return chosen


def _changed_functions(file: ChangedCode, measured: dict[str, tuple[int, ...]]) -> list[int]:
    """Returns the lines on which their units stood in the earlier run."""
    if file.old_path is None:
        raise UnknownReachError(f"{file.path} is new")
    found = []
    for head in file.old_heads:
        if head is None:
            raise UnknownReachError(f"{file.path} has changed outside the functions that it had")
        lines = [line for line in measured.get(file.old_path, ()) if head.holds(line)]
        if not lines:
            raise UnknownReachError(f"the earlier run has no coverage of the changed code in {file.path}")
        found += lines
    return found


def _reach_of(test: Test, change: ProjectChange, reach: Reach) -> TestReach | None:
    """Two scenarios of one title are told apart by their order, so a key alone may now name another."""
    known = reach.tests.get(test.record_key)
    line = test.line
    if line and test.file in change.test_files:
        line = change.test_files[test.file].diff.old_line(line)
    return known if known and known.line == line else None
