"""Writes the patched copy in the input's own layout, and makes the same changes in the user's own files."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.journal import change_files
from e2eval.files.owned_folder import Content, OwnedFolder
from e2eval.inputs import e2edev
from e2eval.inputs.records import tests_of
from e2eval.reports.files import json_of
from e2eval.reports.patches import DIFF_FILE, PAGE_FILE, RESULT_FILE
from e2eval.run.folder import LOG_FILE, SHARED_RUN
from e2eval.run.reading import require_unchanged
from e2eval.run.released_folders import holds_a_strengthening
from e2eval.strengthening.record_files import with_records
from e2eval.strengthening.starts import OriginalRun
from sandbox.applications.project import list_project
from scoring.model.extra_work import PatchedTests
from scoring.model.inventory import Inventory, Test
from scoring.strengthening.changes import Patched
from scoring.strengthening.draft import Draft
from scoring.strengthening.encodings import LOSSLESS, patched_bytes
from scoring.strengthening.patches import Strengthening


class Copy:
    def __init__(self, origin: OriginalRun, chosen: Sequence[Test]) -> None:
        """Raises InputError if the input is no longer what the run saw."""
        whole = origin.inventory
        wanted = {test.project_id for test in chosen} & whole.applications.keys()
        tests = tuple(test for test in whole.tests if test.project_id in wanted)
        if not tests:
            raise InputError("None of the selected tests has an application. Select others.")
        self._origin = origin
        self._folder = origin.settings.output.resolve()
        root = tests[0].project.folder
        self._root = Path(root) if root else None
        # It has every application and whole projects, so that the same mutants are chosen.
        self.inventory = Inventory(tests=tests, applications=whole.applications, is_a_selection=whole.is_a_selection)
        given = origin.settings.e2edev_root or origin.settings.input
        name = given.name if given and given.suffix.lower() == ".json" else e2edev.TESTS_FILE
        projects = () if self._root else dict.fromkeys(test.project_id for test in tests)
        self._tests_files = {p: Path(whole.applications[p].folder).with_name(name) for p in projects}
        self.record_keys = {test.record_key for test in whole.tests} | self._require_unchanged()
        self.output = OwnedFolder(origin.settings.output, self._released, origin.settings.inputs)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other commands out of the output folder, and lays a fresh copy there."""
        self._require_a_fit_folder()
        with self.output.in_use():
            files = self._files()
            self.output.foresee([*files, DIFF_FILE, PAGE_FILE])
            try:
                self.output.write(files.items(), outdated=lambda _: True)
            except PermissionError as error:
                raise InputError(f"Cannot copy {error.filename}: {error.strerror}. Change its permissions.") from error
            yield

    def _require_a_fit_folder(self) -> None:
        folder = self._folder
        given = self.output.path
        applications = [Path(application.folder) for application in self.inventory.applications.values()]
        self.output.require_free()
        is_ours = RESULT_FILE in self.output.ledger().files and not (folder / LOG_FILE).exists()
        holds_a_source = any(source.resolve().is_relative_to(folder) for source in (self._origin.folder, *applications))
        if holds_a_source or not (is_ours or self.output.is_empty):
            raise InputError(f"{given} holds other files. Give a new or empty folder as --output.")
        if not self._root and any(folder.is_relative_to(application) for application in applications):
            raise InputError(f"--output {given} lies inside an application. Choose a folder outside it.")

    def _files(self) -> dict[str, Content]:
        """Returns the files of an unchanged copy."""
        files: dict[str, Content] = {}
        if self._root:
            files |= _project_files(self._root, "", self._folder)
            if self._folder.is_relative_to(self._root):
                files[".gitignore"] = "*\n"
        for project_id, file in self._tests_files.items():
            files |= _project_files(file.parent, f"{project_id}/", self._folder)
        return files | {RESULT_FILE: json_of(Strengthening())}

    def _released(self, folder: Path) -> list[str]:
        if not ((folder / SHARED_RUN).is_dir() and holds_a_strengthening(folder)):
            return []
        return [*self._files(), *(name for _, name, _ in self._contents([])), DIFF_FILE, PAGE_FILE]

    def patched(self, drafts: Sequence[Draft]) -> PatchedTests:
        """Returns the tests with the drafts' changes. A project's tests run from their files, so it writes those."""
        if self._root:
            self.write(drafts)
        tests = Inventory(tests=tuple(test for draft in drafts for test in draft.tests()))
        return PatchedTests(inventory=tests, folder=str(self._folder) if self._root else None)

    def write(self, drafts: Sequence[Draft]) -> None:
        """Writes the drafts' changes into the copy, and undoes whatever an earlier draft changed."""
        contents = self._contents(drafts)
        self.output.write((name, partial(_copy_file, own, content=content)) for own, name, content in contents)

    def apply(self, drafts: Sequence[Draft]) -> list[Path]:
        """Returns the files that it changed."""
        self._require_unchanged()  # they may have been edited meanwhile
        found = {own: content for own, _, content in self._contents(drafts) if own.read_bytes() != content}
        change_files(journal_folder(self._origin), found, cure=f"The patched files are in {self._folder}")
        return list(found)

    def diff(self, draft: Draft) -> str:
        patched = self._patched_on_disk(self._root, [draft]) if self._root else draft.patched
        return patched.diff(draft.group.prefix)

    def _contents(self, drafts: Sequence[Draft]) -> Iterator[tuple[Path, str, bytes]]:
        """Gives each file of tests, its copy's name, and what they should hold."""
        if self._root:
            for path, text in self._patched_on_disk(self._root, drafts).files.items():
                yield self._root / path, path, text.encode(errors=LOSSLESS)
        changed = defaultdict(list)
        for test in (test for draft in drafts for test in draft.tests()):
            changed[test.project_id].append(test)
        for project_id, file in self._tests_files.items():
            content = with_records(file, changed[project_id]) if changed[project_id] else file.read_bytes()
            yield file, f"{project_id}/{e2edev.TESTS_FILE}", content

    def _patched_on_disk(self, root: Path, drafts: Sequence[Draft]) -> Patched:
        paths = dict.fromkeys(path for test in self.inventory.tests for path in test.project.files)
        contents = {path: (root / path).read_bytes() for path in paths}
        return patched_bytes(contents, [change for draft in drafts for change in draft.changes])

    def _require_unchanged(self) -> set[str]:
        """Returns the keys of all records in the files of tests, selected or not."""
        for project_id, application in self.inventory.applications.items():
            tests = [test for test in self.inventory.tests if test.project_id == project_id]
            require_unchanged(application, tests, self._origin.folder)
        keys = set[str]()
        for file in self._tests_files.values():
            now = {test.record_key: test.project.files for test in tests_of(e2edev.read_tests_file(file))}
            own = (test for test in self.inventory.tests if self._tests_files[test.project_id] == file)
            if any(now.get(test.record_key) != test.project.files for test in own):
                raise InputError(f"{file} has changed since the run. Run it again with --resume first.")
            keys.update(now)
        return keys


def journal_folder(origin: OriginalRun) -> Path:
    """Returns the project's folder, or the one that holds all projects of records."""
    root = origin.inventory.tests[0].project.folder
    if root:
        return Path(root)
    return Path(os.path.commonpath([Path(found.folder).parent for found in origin.inventory.applications.values()]))


def _project_files(source: Path, prefix: str, output: Path) -> dict[str, Content]:
    project = list_project(source, output)
    files: dict[str, Content] = {f"{prefix}{path}": partial(_copy_file, source / path) for path in project.files}
    for path in project.linked:
        files[f"{prefix}{path}"] = partial(os.symlink, (source / path).resolve(), target_is_directory=True)
    return files


def _copy_file(source: Path, target: Path, content: bytes | None = None) -> None:
    """The copy has the source's mode, but can always be written."""
    if content is None:
        shutil.copyfile(source, target)
    else:
        target.write_bytes(content)
    target.chmod(source.stat().st_mode | 0o200)
