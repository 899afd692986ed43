"""Reads a project of Playwright Test as it lies in a user's folder. Nothing here runs its code."""

from pathlib import Path

from e2eval.runners.base import FoundTests, NotItsTestsError, Reader
from e2eval.runners.playwright.configuration import SETTINGS_FILES, SUFFIXES, TEST_SUFFIXES
from e2eval.runners.playwright.suite import SuiteReader
from e2eval.settings import Settings

MOST_LEVELS_UP = 6
OF_CYPRESS = ("cypress.json", *(f"cypress.config{suffix}" for suffix in SUFFIXES))


class PlaywrightReader(Reader):
    noun = "Playwright Test specs"
    precedence = 3
    settings_files = SETTINGS_FILES
    can_be_run = False

    def find(self, path: Path, settings: Settings) -> FoundTests | None:
        path = path.resolve()
        if not (path.is_dir() or path.suffix in TEST_SUFFIXES):
            return None
        configuration = _configuration_for(path)
        if configuration:
            root = _root_of(configuration)
            return SuiteReader(configuration, root, settings).read(root if path == configuration else path)
        if any((path / name).is_file() for name in OF_CYPRESS):
            raise NotItsTestsError(
                f"{path}: Cypress is not supported. Give a suite of Playwright Test, pytest or Behave."
            )
        return None


def _configuration_for(path: Path) -> Path | None:
    """Returns the file that the user has named, the nearest above the path, or the one just below it."""
    if path.is_file() and ".config." in path.name:
        return path
    above = [folder / name for folder in [path, *path.parents][: MOST_LEVELS_UP + 1] for name in SETTINGS_FILES]
    nearest = next(filter(Path.is_file, above), None)
    if nearest:
        return nearest
    below = sorted(file for name in SETTINGS_FILES for file in path.glob(f"*/{name}"))
    if len(below) > 1:
        raise NotItsTestsError(f"{path}: it has several suites, such as {below[0]} and {below[1]}. Give one of them.")
    return below[0] if below else None


def _root_of(configuration: Path) -> Path:
    """A folder such as `config/` is no package of its own."""
    folder = configuration.parent
    if not (folder / "package.json").is_file() and (folder.parent / "package.json").is_file():
        return folder.parent
    return folder


READER = PlaywrightReader()
