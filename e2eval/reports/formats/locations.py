"""Finds where a fault stands in the user's repository. Code scanning shows an alert only on a file that is there."""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from e2eval.inputs import e2edev
from e2eval.reports.reported import Reported
from scoring.model.inventory import Test
from scoring.model.reviews import Field
from scoring.report.faults import Occurrence


class Location(NamedTuple):
    file: Path
    """Its links are resolved, since code scanning follows none."""
    first_line: int = 1
    last_line: int = 1
    is_exact: bool = False
    """This is False where the location stands in for a place that the repository does not have."""


class Repository:
    """Locates faults in the Git repository around a run's tests, or else in the working folder."""

    def __init__(self, reported: Reported) -> None:
        self._reported = reported
        self._records_file = cache(self._find_records_file)
        self._widths = cache(_line_widths)
        folder = self._location_of_test(reported.inventory.tests[0]).file.parent
        self._root = _repository_root(folder)
        self._known = _files_known_to_git(self._root)

    def locate(self, occurrence: Occurrence) -> Location:
        """Returns the fault's own place if the repository has it, and otherwise its test."""
        candidates = list(self._candidates(occurrence))
        existing = [found for found in candidates if found.file.is_file()]
        known = [found for found in existing if found.file in self._known]
        if known:
            return known[0]
        if existing:
            return existing[0]
        return candidates[-1]

    def uri(self, location: Location) -> str:
        if not location.file.is_relative_to(self._root):
            return location.file.as_uri()
        return quote(location.file.relative_to(self._root).as_posix(), errors="surrogateescape")

    def region(self, location: Location) -> dict[str, int]:
        """Returns a region of whole lines, within the file as it is."""
        widths = self._widths(location.file)
        last = min(location.last_line, len(widths))
        first = min(location.first_line, last)
        return {"startLine": first, "startColumn": 1, "endLine": last, "endColumn": widths[last - 1] + 1}

    def _candidates(self, occurrence: Occurrence) -> Iterator[Location]:
        test = self._reported.inputs.get(occurrence.key)
        if test is None:  # the fault is a requirement's
            test = self._reported.inputs[self._reported.tests_of(occurrence.key)[0].record_key]
        place = occurrence.place
        if place and place.file_path:
            folder = test.project.folder
            if place.field is Field.APPLICATION:
                folder = self._reported.inventory.applications[test.project_id].folder
            if folder:
                first = place.line_start or 1
                yield Location(Path(folder, place.file_path).resolve(), first, place.line_end or first, is_exact=True)
        yield self._location_of_test(test)

    def _location_of_test(self, test: Test) -> Location:
        """Returns the place of the test's scenario, or the file that holds its record."""
        folder = test.project.folder
        if folder is None:
            return Location(self._records_file(test.project_id))
        line = test.line or 1
        return Location(Path(folder, test.file).resolve(), line, line)

    def _find_records_file(self, project_id: str) -> Path:
        config = self._reported.run.config
        given = Path(config.get("e2edev_root") or config.get("input") or "")
        application = self._reported.inventory.applications.get(project_id)
        if application:  # its folder is known in full, wherever the run was started
            name = given.name if given.suffix.lower() == ".json" else e2edev.TESTS_FILE
            return Path(application.folder).with_name(name).resolve()
        for folder in (given, given / e2edev.DATA_FOLDER / project_id, given / project_id):
            if (folder / e2edev.TESTS_FILE).is_file():
                return (folder / e2edev.TESTS_FILE).resolve()
        return given.resolve()


def _repository_root(folder: Path) -> Path:
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists():
            return candidate
    return Path.cwd()


def _files_known_to_git(root: Path) -> set[Path]:
    """Returns the files that are tracked or could be, so not a build's output. There are none without Git."""
    if not (root / ".git").exists():
        return set()
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        listed = subprocess.run(command, cwd=root, capture_output=True, check=False).stdout
    except OSError:
        return set()
    return {root / name for name in listed.decode(errors="surrogateescape").split("\0")}


def _line_widths(file: Path) -> list[int]:
    """Returns the widths in UTF-16 units, as SARIF counts columns. An unreadable file has one empty line."""
    lines: list[bytes] = []
    with suppress(OSError):
        lines = file.read_bytes().splitlines()
    return [len(line.decode("utf-8-sig", errors="replace").encode("utf-16-le")) // 2 for line in lines] or [0]
