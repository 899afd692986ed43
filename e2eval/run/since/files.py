"""Sorts the changed files of one project into its tests, its code, and others that may change what the tests reach."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from e2eval.run.since.git import ChangedFile, FileDiff, Repository
from sandbox.applications.content import files_in
from sandbox.source.project import CODE_SUFFIXES, OwnFile, is_test_code
from sandbox.targets.functions import Outline, outline_of
from sandbox.targets.templates import JINJA_SUFFIXES
from scoring.model.applications import Application
from scoring.model.changes import Head
from scoring.model.inventory import Test
from scoring.model.values import is_storable

MUTABLE_SUFFIXES = (*CODE_SUFFIXES, *JINJA_SUFFIXES)
# Documents, the repository's own settings and unit tests are no part of what a browser test drives.
WITHOUT_EFFECT = re.compile(
    r"(^|/)(\.git\w*|(README|LICENSE|CHANGELOG|CONTRIBUTING)[^/]*|test_[^/]*\.py)$"
    r"|^\.github/|^docs/.*\.(md|rst)$|(_test\.py|\.(test|spec)\.\w+)$"
)


@dataclass(frozen=True)
class ChangedCode:
    path: str
    old_path: str | None
    """Both are from the application's folder."""
    diff: FileDiff

    @cached_property
    def lines(self) -> dict[int, Head | None]:
        """Maps each changed line of code to the innermost function around it that was there before."""
        outline = outline_of(OwnFile(self.path, self.diff.content))
        found = {}
        for line in self.diff.added:
            if line not in outline.comments:
                heads = (head for head in outline.heads_around(line) if self._old_head(head))
                found[line] = next(heads, None)
        return found

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """Returns the lines on either side of each place where code was only taken out, or became a comment."""
        hunks = (hunk for hunk in self.diff.hunks if not self._removed.isdisjoint(hunk.old))
        return [(hunk.new.start - 1, hunk.new.stop) for hunk in hunks if self.lines.keys().isdisjoint(hunk.new)]

    @property
    def old_heads(self) -> set[Head | None]:
        """Returns the functions that the change lies in, as they stood before. None stands for code outside any."""
        found = {self._old_head(head) if head else None for head in self.lines.values()}
        for line in self._removed:
            heads = (head for head in self._old_outline.heads_around(line) if not any(map(head.holds, self._removed)))
            found.add(next(heads, None))
        return found

    @cached_property
    def _removed(self) -> set[int]:
        return set(self.diff.removed) - self._old_outline.comments

    @cached_property
    def _old_outline(self) -> Outline:
        return outline_of(OwnFile(self.path, self.diff.old_content))

    def _old_head(self, head: Head) -> Head | None:
        lines = [self.diff.old_line(line) for line in range(head.first, head.last + 1)]
        old_lines = [line for line in lines if line]
        if len(old_lines) < len(lines):
            return None
        return Head(old_lines[0], old_lines[-1])


@dataclass
class ProjectChange:
    folder: str
    """It is the application's path from the repository's root."""
    code: list[ChangedCode] = field(default_factory=list)
    test_files: dict[str, ChangedCode] = field(default_factory=dict)
    """These are the changed files that tests are written in, and the modules that they import."""
    others: list[str] = field(default_factory=list)
    has_edited_records: bool = False
    """The file beside the application, in which its tests are records, has changed."""


def folder_in(repository: Repository, application: Application) -> str:
    """Raises ValueError if the application lies outside the repository."""
    return Path(application.folder).resolve().relative_to(repository.root).as_posix()


def own_files(
    repository: Repository,
    application: Application,
    changed: Sequence[ChangedFile],
    tests: Sequence[Test],
    output: Path,
) -> dict[str, ChangedFile]:
    """Returns the changed files that are part of the application, by their paths in it."""
    folder = folder_in(repository, application)
    within = {path: file for file in changed if (path := _path_in(folder, file.path))}
    if not within:
        return {}
    listed = files_in(application, output)
    not_its_own = tuple(f"{name}/" for name in (*listed.left_out, *listed.linked))
    written_in = _written_in(tests)
    found = {}
    for path, file in within.items():
        has_an_effect = path in written_in or not WITHOUT_EFFECT.search(path)
        if has_an_effect and is_storable(file.path) and not f"{path}/".startswith(not_its_own):
            found[path] = file
    return found


def _written_in(tests: Sequence[Test]) -> set[str]:
    return {path for test in tests if not test.is_record for path in test.project.files}


def project_change(
    repository: Repository,
    commit: str,
    changed: Sequence[ChangedFile],
    application: Application,
    tests: Sequence[Test],
    output: Path,
) -> ProjectChange:
    found = ProjectChange(folder_in(repository, application))
    if tests[0].is_record:
        beside = PurePosixPath(found.folder).parent
        paths = (PurePosixPath(file.path) for file in changed)
        found.has_edited_records = any(path.parent == beside and path.suffix == ".json" for path in paths)
    written_in = _written_in(tests)
    for path, file in own_files(repository, application, changed, tests, output).items():
        if path not in written_in and not path.endswith(MUTABLE_SUFFIXES):
            if not path.endswith(".feature"):  # no selected test is in it
                found.others.append(path)
            continue
        code = ChangedCode(path, _path_in(found.folder, file.old_path), repository.diff_of(file, commit))
        if path in written_in:
            found.test_files[path] = code
        if not belongs_to_the_tests(path, tests[0], is_read=path in written_in):
            found.code.append(code)
        elif path not in written_in:
            found.others.append(path)
    return found


def belongs_to_the_tests(file: str, test: Test, *, is_read: bool) -> bool:
    """Hooks may import the application, so not all that is read with a test is the test's."""
    if test.is_record:
        return False
    path = PurePosixPath(file)
    if test.folder != "." and path.is_relative_to(test.folder):
        return True
    is_step_code = "steps" in path.parts or path.name == "environment.py"
    return is_read and (is_step_code or is_test_code(file) or not file.endswith(MUTABLE_SUFFIXES))


def _path_in(folder: str, path: str | None) -> str | None:
    if path is None or not PurePosixPath(path).is_relative_to(folder):
        return None
    return PurePosixPath(path).relative_to(folder).as_posix()
