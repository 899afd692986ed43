"""Reads a project of Playwright Test as it lies in a user's folder. Nothing here runs its code."""

import re
from collections.abc import Sequence
from pathlib import Path

from e2eval.inputs.packages import package_in
from e2eval.runners.base import FoundTests, NotItsTestsError, Reader
from e2eval.runners.gherkin import ABOUT_NO_REQUIREMENT
from e2eval.runners.playwright.configuration import SETTINGS_FILES, SUFFIXES, TEST_SUFFIXES, Configuration
from e2eval.runners.playwright.installation import find_program, require_node
from e2eval.runners.playwright.suite import CONFIGURATION, SuiteReader
from e2eval.settings import Settings
from scoring.model.inventory import Test

MOST_LEVELS_UP = 6
LEADS_UP = re.compile(r"(?<![\w./])\.\.(?:/\.\.)*(?![\w.])")
OF_CYPRESS = ("cypress.json", *(f"cypress.config{suffix}" for suffix in SUFFIXES))


class PlaywrightReader(Reader):
    noun = "Playwright Test specs"
    precedence = 3
    settings_files = SETTINGS_FILES
    about_no_requirement = ABOUT_NO_REQUIREMENT
    about_own_server = ", or --mode full if their set-up starts the server. A `webServer` needs neither"
    keeps_a_session = True
    can_be_strengthened = True

    def find(self, path: Path, settings: Settings) -> FoundTests | None:
        path = path.resolve()
        if not (path.is_dir() or path.suffix in (*TEST_SUFFIXES, ".feature")):
            return None
        configuration = _configuration_for(path)
        if configuration:
            root = _root_of(configuration)
            is_the_whole = path in (configuration, configuration.parent)
            return SuiteReader(configuration, root, settings).read(root if is_the_whole else path)
        if any((path / name).is_file() for name in OF_CYPRESS):
            raise NotItsTestsError(
                f"{path}: Cypress is not supported. Give a suite of Playwright Test, pytest or Behave."
            )
        return None

    def check_runnable(self, tests: Sequence[Test], settings: Settings) -> None:
        require_node()
        find_program(*_places_of(tests))

    def launcher(self, tests: Sequence[Test], settings: Settings) -> list[str]:
        """`Launcher` in `sandbox/runners/playwright/command_line.py` reads it."""
        root, configuration = _places_of(tests)
        files = [file.relative_to(root).as_posix() for file in (find_program(root, configuration), configuration)]
        return [*files, settings.grep or "", *settings.project]

    def commands(self, tests: Sequence[Test], settings: Settings) -> list[str]:
        root, configuration = _places_of(tests)
        if settings.names_an_application:
            return [*settings.commands, "node"]
        folder = configuration.parent.relative_to(root).as_posix()
        before = "" if folder == "." else f"cd {folder} && "
        return [*settings.commands, "node", *(before + one for one in Configuration(configuration).server_commands)]


def _places_of(tests: Sequence[Test]) -> tuple[Path, Path]:
    """Returns the project's folder, and its configuration."""
    root = Path(tests[0].project.folder or "")
    return root, root / tests[0].details[CONFIGURATION]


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
    """Returns the folder that has all which a run needs: the packages, and whatever the servers start in."""
    folder = configuration.parent
    for above in [folder, *folder.parents][:MOST_LEVELS_UP]:
        if package_in(above).has_workspaces:
            return above
        if (above / ".git").exists():
            break
    commands = Configuration(configuration).server_commands
    levels = max((path.count("..") for command in commands for path in LEADS_UP.findall(command)), default=0)
    # A folder such as `config/` is no package of its own.
    if not (folder / "package.json").is_file() and (folder.parent / "package.json").is_file():
        levels = max(levels, 1)
    return [folder, *folder.parents][: levels + 1][-1]


READER = PlaywrightReader()
