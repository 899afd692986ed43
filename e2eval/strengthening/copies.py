"""The patched copy, in the input's own layout, and the same changes in the user's own files."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bus.files import write_atomically
from e2eval.errors import InputError
from e2eval.inputs import e2edev
from e2eval.inputs.records import FEATURE_FILE, STEPS_FILE, tests_of
from e2eval.inputs.text import read_text
from e2eval.inspecting import require_unchanged
from e2eval.reports.files import json_of
from e2eval.reports.patches import RESULT_FILE
from e2eval.run_folder import SHARED_RUN
from e2eval.strengthening.drafting import workshop_key
from e2eval.strengthening.starts import MODEL_RUN, Origin
from sandbox.project import project_digest, survey_project
from scoring.inventory import Application, Inventory, Test
from scoring.strengthening.changes import Patched
from scoring.strengthening.draft import Draft
from scoring.strengthening.encodings import LOSSLESS, patched_bytes
from scoring.strengthening.patches import Strengthening


class Copy:
    def __init__(self, origin: Origin, chosen: Sequence[Test]) -> None:
        """Raises InputError if the input is no longer what the run saw."""
        whole, wanted = origin.inventory, set(map(workshop_key, chosen))
        tests = tuple(
            test for test in whole.tests if workshop_key(test) in wanted and test.project_id in whole.applications
        )
        if not tests:
            raise InputError("None of the selected tests has an application. Select others.")
        self._origin, self._folder = origin, origin.settings.output.resolve()
        self._root = Path(folder) if (folder := tests[0].behave_project.folder) else None
        # With every application, so that the same mutants are chosen.
        self.inventory = Inventory(tests=tests, applications=whole.applications)
        given = origin.settings.e2edev_root or origin.settings.input
        name = given.name if given and given.suffix.lower() == ".json" else e2edev.TESTS_FILE
        projects = () if self._root else dict.fromkeys(test.project_id for test in tests)
        self._tests_files = {p: Path(whole.applications[p].folder).with_name(name) for p in projects}
        self.record_keys = {test.record_key for test in whole.tests} | self._require_unchanged()

    def claim(self) -> None:
        folder, sources = (
            self._folder,
            [self._origin.folder, *map(Path, (a.folder for a in self.inventory.applications.values()))],
        )
        is_ours = (folder / RESULT_FILE).is_file() and (folder / SHARED_RUN).is_dir()
        is_taken = folder.is_file() or (any(folder.glob("*")) and not is_ours)
        if is_taken or any(source.resolve().is_relative_to(folder) for source in sources):
            raise InputError(
                f"{self._origin.settings.output} holds other files. Give a new or empty folder as --output."
            )
        if not self._root and any(folder.is_relative_to(source) for source in sources[1:]):
            raise InputError(
                f"--output {self._origin.settings.output} lies inside an application. Choose a folder outside it."
            )
        try:
            (folder / SHARED_RUN).mkdir(parents=True, exist_ok=True)
            write_atomically(folder / RESULT_FILE, json_of(Strengthening()))
            for entry in (
                entry for entry in folder.iterdir() if entry.name not in (SHARED_RUN, MODEL_RUN, RESULT_FILE)
            ):
                shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
            if self._root:
                _copy_project(self._root, folder, folder)
                if folder.is_relative_to(self._root):
                    write_atomically(folder / ".gitignore", "*\n")
            for project_id, file in self._tests_files.items():
                _copy_project(file.parent, folder / project_id, folder)
        except OSError as error:
            raise InputError(f"Cannot copy to {folder}: {error.strerror}. Choose another --output.") from error

    def changed(self, drafts: Sequence[Draft]) -> Inventory:
        """A project's tests run from its folder, so that is written first."""
        tests, applications = [test for draft in drafts for test in draft.tests()], self.inventory.applications
        if self._root:
            self.write(drafts)
            digest = project_digest(self._folder, survey_project(self._folder, self._folder / SHARED_RUN))
            applications = {
                project_id: Application(folder=str(self._folder), entry_page=None, digest=application.digest and digest)
                for project_id, application in applications.items()
            }
            tests = [test.with_project(folder=str(self._folder)) for test in tests]
        return Inventory(tests=tuple(tests), applications=applications)

    def write(self, drafts: Sequence[Draft]) -> None:
        """Whatever an earlier draft changed is as it was again."""
        for _, copied, content in self._contents(drafts):
            copied.write_bytes(content)

    def apply(self, drafts: Sequence[Draft]) -> list[Path]:
        """Returns the files that it changed."""
        self._require_unchanged()  # they may have been edited meanwhile
        found = {own: content for own, _, content in self._contents(drafts) if own.read_bytes() != content}
        done: dict[Path, bytes] = {}
        for own, content in found.items():
            try:
                earlier = own.read_bytes()
                _replace(own, content)
                done[own] = earlier
            except OSError as error:  # a new step without its definition would be worse than nothing
                for file, earlier in done.items():
                    _replace(file, earlier)
                cure = f"Nothing was changed. The patched files are in {self._folder}"
                raise InputError(f"Cannot change {own}: {error.strerror}. {cure}.") from error
        return list(found)

    def diff(self, draft: Draft) -> str:
        return (self._patched_on_disk(self._root, [draft]) if self._root else draft.patched).diff(draft.workshop.prefix)

    def _contents(self, drafts: Sequence[Draft]) -> Iterator[tuple[Path, Path, bytes]]:
        """Each file of tests, its copy, and what they should hold."""
        if self._root:
            for path, text in self._patched_on_disk(self._root, drafts).files.items():
                yield self._root / path, self._folder / path, text.encode(errors=LOSSLESS)
        changed = defaultdict(list)
        for test in (test for draft in drafts for test in draft.tests()):
            changed[test.project_id].append(test)
        for project_id, file in self._tests_files.items():
            content = _with_records(file, changed[project_id]) if changed[project_id] else file.read_bytes()
            yield file, self._folder / project_id / e2edev.TESTS_FILE, content

    def _patched_on_disk(self, root: Path, drafts: Sequence[Draft]) -> Patched:
        paths = dict.fromkeys(path for test in self.inventory.tests for path in test.behave_project.files)
        contents = {path: (root / path).read_bytes() for path in paths}
        return patched_bytes(contents, [change for draft in drafts for change in draft.changes])

    def _require_unchanged(self) -> set[str]:
        """Returns the keys of all records in the files of tests, selected or not."""
        for project_id, application in self.inventory.applications.items():
            tests = [test for test in self.inventory.tests if test.project_id == project_id]
            require_unchanged(application, tests, self._origin.folder)
        keys = set[str]()
        for file in self._tests_files.values():
            now = {test.record_key: test.behave_project.files for test in tests_of(e2edev.read_tests_file(file))}
            own = (test for test in self.inventory.tests if self._tests_files[test.project_id] == file)
            if any(now.get(test.record_key) != test.behave_project.files for test in own):
                raise InputError(f"{file} has changed since the run. Run it again with --resume first.")
            keys.update(now)
        return keys


def _replace(file: Path, content: bytes) -> None:
    """It keeps its mode, and a link stays a link."""
    with file.open("r+b"):  # a read-only file is meant to stay
        mode = file.stat().st_mode
    write_atomically(file.resolve(), content)
    file.chmod(mode)


def _copy_project(source: Path, target: Path, output: Path) -> None:
    project = survey_project(source, output)
    for path in (*project.files, *project.linked):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        if path in project.linked:
            (target / path).symlink_to((source / path).resolve(), target_is_directory=True)
        elif path != RESULT_FILE:
            shutil.copy(source / path, target / path)
            (target / path).chmod((target / path).stat().st_mode | 0o200)


def _with_records(file: Path, tests: Sequence[Test]) -> bytes:
    """In UTF-8. All else in the file stays, and so does its indentation."""
    text = read_text(file)
    content = json.loads(text)
    suites = {requirement_id.strip(): suite for requirement_id, suite in content["finegrained_rewith_test"].items()}
    for test in tests:
        cases: list[dict[str, Any]] = suites[test.requirement_id]["test_cases"]
        cases += [{"test_case": [""]}] * (int(test.test_id) > len(cases))
        case, files = cases[min(int(test.test_id), len(cases)) - 1], test.behave_project.files
        said = case["test_case"]
        case["test_case"] = [files[FEATURE_FILE], *said[1:]] if isinstance(said, list) else files[FEATURE_FILE]
        case["step_code"] = files[STEPS_FILE]
    indent = re.search(r"\n([ \t]+)", text)
    written = json.dumps(content, indent=indent[1] if indent else None, ensure_ascii=text.isascii())
    return (written.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[len(text.rstrip()) :]).encode(
        errors="backslashreplace"
    )
