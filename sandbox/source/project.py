"""Tells the files in which a team writes its application from its tests, settings, libraries and built files."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.applications.project import list_project
from sandbox.source.scripts import VENDOR_FOLDERS, VENDOR_NAME
from scoring.model.values import is_storable

BUILT_FOLDERS = {"build", "dist", "out", "staticfiles"}
TEST_FOLDERS = {"test", "tests", "testing", "spec", "e2e", "cypress", "fixtures", "mocks", "__tests__", "__mocks__"}
TEST_NAMES = re.compile(r"^(test_|conftest\.|tests?\.)|(_test\.py|\.(test|spec|cy)\.\w+)$")
OTHER_FOLDERS = {"migrations", "alembic", "seeds", "seeders", "config", "management", "site-packages"}
OTHER_NAMES = re.compile(
    r"^(setup\.py$|manage\.py$|seeds?\.|factories\.|fixtures\.)"
    r"|^((\w+[_.-])?conf(ig)?|settings(_\w+)?|\w+_settings|gunicorn.*)\.(py|[cm]?[jt]s)$"
    r"|\.(stories|d)\.\w+$"
)
# In a front end, a folder of this name holds the pages on which users choose their settings.
PYTHON_SETTINGS_FOLDER = "settings"
MARKS_A_PACKAGE = ("package.json", "pyproject.toml", "manage.py", "requirements.txt", "setup.py")
IMPORTED = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)
CODE_SUFFIXES = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", *PAGE_SUFFIXES)


class OwnFile(NamedTuple):
    path: str
    content: bytes

    @classmethod
    def at(cls, folder: Path, path: str) -> "OwnFile":
        return cls(path, (folder / path).read_bytes())


@dataclass(frozen=True)
class OwnProject:
    folder: Path
    test_folders: Collection[str]

    @cached_property
    def all_files(self) -> frozenset[str]:
        return frozenset(filter(is_storable, list_project(self.folder).files))

    @cached_property
    def files(self) -> list[str]:
        """Returns the files that may be the application's sources, by their names alone."""
        return sorted(filter(self._may_be_a_source, self.all_files))

    @cached_property
    def python_packages(self) -> set[str]:
        """Returns what the project's Python imports."""
        contents = (self.content_of(path) for path in self.all_files if path.endswith(".py"))
        return {name.decode() for content in contents for name in IMPORTED.findall(content)}

    @cached_property
    def words(self) -> Counter[bytes]:
        contents = (self.content_of(path) for path in self.files if path.endswith(CODE_SUFFIXES))
        return Counter(word for content in contents for word in re.findall(rb"\w+", content))

    def content_of(self, path: str) -> bytes:
        return (self.folder / path).read_bytes()

    def area_of(self, path: str) -> str:
        """Returns the entry of the nearest package's root that the file lies in."""
        entry = PurePosixPath(path)
        for parent in entry.parents[:-1]:
            if any(str(parent / mark) in self.all_files for mark in MARKS_A_PACKAGE):
                break
            entry = parent
        return str(entry)

    def _may_be_a_source(self, file: str) -> bool:
        path = PurePosixPath(file)
        folders = set(path.parent.parts)
        if folders & (OTHER_FOLDERS | VENDOR_FOLDERS) or is_built(file) or is_test_code(file):
            return False
        if path.suffix == ".py" and PYTHON_SETTINGS_FOLDER in folders:
            return False
        if any(path.is_relative_to(folder) for folder in self.test_folders):
            return False
        return not (OTHER_NAMES.search(path.name) or VENDOR_NAME.search(path.name))


def is_test_code(file: str) -> bool:
    path = PurePosixPath(file)
    return bool(TEST_FOLDERS.intersection(path.parent.parts) or TEST_NAMES.search(path.name))


def is_built(file: str) -> bool:
    """Frameworks keep what they build in hidden folders too."""
    parts = PurePosixPath(file).parts
    return bool(BUILT_FOLDERS.intersection(parts[:-1])) or any(part.startswith(".") for part in parts)
