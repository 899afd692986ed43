"""Reads those files of a project that may belong to its application."""

import re
from functools import cached_property
from pathlib import Path, PurePosixPath

from e2eval.errors import InputError
from e2eval.files.text import read_text, unix_lines
from sandbox.applications.project import list_project
from scoring.analysis.steps.modules import Module, UnloadableError, parse_module
from scoring.model.values import is_storable

OTHER_FOLDERS = re.compile(r"\..*|tests?|e2e|features|docs?|examples?|migrations|scripts|site-packages|vendor")
TEST_FILES = re.compile(r"test_.*|.*_test\.py|conftest\.py")
DEEPEST = 5
ASSIGNMENT = re.compile(r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(.*?)(?:[ \t]+#.*)?[ \t]*$", re.MULTILINE)


class ApplicationFiles:
    """Paths are relative to the project's folder."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def paths(self) -> list[PurePosixPath]:
        """Lists the files, nearest first, without tests, examples and installed packages."""
        found = [PurePosixPath(file) for file in list_project(self._root).files if is_storable(file)]
        return sorted(filter(_may_be_the_applications, found), key=lambda path: len(path.parts))

    def named(self, name: str) -> list[PurePosixPath]:
        return [path for path in self.paths if path.name == name]

    def has(self, path: PurePosixPath) -> bool:
        return (self._root / path).exists()

    def text(self, path: PurePosixPath) -> str:
        """Returns an empty text if there is no such file."""
        if not (self._root / path).is_file():
            return ""
        return unix_lines(read_text(self._root / path))

    def variables(self, path: PurePosixPath) -> dict[str, str]:
        """Returns what a file such as `.env` sets."""
        return {name: unquoted(value) for name, value in ASSIGNMENT.findall(self.text(path))}

    def module(self, path: PurePosixPath, mentioning: str = "") -> Module | None:
        """Returns None for a file that Python cannot read, or in which the pattern is not found."""
        try:
            text = self.text(path)
            if text and re.search(mentioning, text):
                return parse_module(str(path), text)
        except (InputError, UnloadableError, RecursionError):
            pass  # a stray file must not stop the search
        return None

    def modules(self, mentioning: str) -> list[Module]:
        found = [self.module(path, mentioning) for path in self.paths if path.suffix == ".py"]
        return [module for module in found if module]


def unquoted(word: str) -> str:
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
        return word[1:-1]
    return word


def _may_be_the_applications(path: PurePosixPath) -> bool:
    if len(path.parts) > DEEPEST or TEST_FILES.fullmatch(path.name):
        return False
    return not any(OTHER_FOLDERS.fullmatch(folder) for folder in path.parent.parts)
