"""Reads which files hold tests from a `playwright.config`, as far as that is written out. It is never run."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wcmatch import glob

from e2eval.errors import InputError
from e2eval.files.text import read_test_text
from scoring.analysis.steps.modules import UnloadableError, children
from scoring.runners.playwright.translation import parse_script
from scoring.runners.playwright.translation.nodes import REGEX_OF_ANY_CASE, Script, entries_of

SUFFIXES = (".ts", ".js", ".mts", ".mjs", ".cts", ".cjs")
TEST_SUFFIXES = (*SUFFIXES, ".tsx", ".jsx")
SETTINGS_FILES = tuple(f"playwright.config{suffix}" for suffix in SUFFIXES)
USUAL_MATCH = "**/*.@(spec|test).?(c|m)[jt]s?(x)"
AS_PLAYWRIGHT_MATCHES = glob.GLOBSTAR | glob.EXTGLOB | glob.BRACE | glob.DOTGLOB | glob.IGNORECASE
PREPARES = re.compile(r"set[ _-]?up|tear[ _-]?down|clean|auth|log[ _-]?in|seed|init|prepar", re.IGNORECASE)
TOP_LEVEL_KEYS = {"projects", "reporter", "test_dir", "test_match", "use", "web_server"}
DEFINE_BDD = ("defineBddConfig", "defineBddProject")


@dataclass(frozen=True)
class Project:
    """This is one of the configuration's `projects`, with the settings that it inherits."""

    script: Script
    folder: Path
    settings: Mapping[str, ast.expr]

    @cached_property
    def test_folder(self) -> Path:
        """`path.join(__dirname, "e2e")` gives that folder too."""
        return self.folder.joinpath(*(str(part.value) for part in self.constants("test_dir"))).resolve()

    def constants(self, setting: str) -> list[ast.Constant]:
        if setting not in self.settings:
            return []
        node = self.script.constant(self.settings[setting])
        if isinstance(node, ast.IfExp):  # as in `process.env.CI ? ... : ...`
            node = node.orelse
        return list(_strings_in(node))

    def words(self, *settings: str) -> set[object]:
        return {constant.value for setting in settings for constant in self.constants(setting)}

    def is_made_by(self, call: ast.Call) -> bool:
        """Says whether the call gives its `testDir`, or its own settings."""
        values = [self.script.constant(value) for value in self.settings.values()]
        given = [value for options in call.args for value in entries_of(options).values()]
        return call in values or any(value in self.settings.values() for value in given)

    def takes(self, file: Path) -> bool:
        if not file.is_relative_to(self.test_folder):
            return False
        wanted = self.constants("test_match") or [ast.Constant(USUAL_MATCH)]
        if not any(self._fits(file, pattern) for pattern in wanted):
            return False
        return not any(self._fits(file, pattern) for pattern in self.constants("test_ignore"))

    def _fits(self, file: Path, pattern: ast.Constant) -> bool:
        written = str(pattern.value)
        if pattern.kind is None:
            return glob.globmatch(file.as_posix().lstrip("/"), f"**/{written}", flags=AS_PLAYWRIGHT_MATCHES)
        flags = re.IGNORECASE if pattern.kind == REGEX_OF_ANY_CASE else re.NOFLAG
        try:
            return re.search(written, file.as_posix(), flags) is not None
        except re.error as error:
            place = f"{self.folder / self.script.path}, line {pattern.lineno}"
            raise InputError(f"{place}: e2eval cannot read /{written}/ ({error}). Write it as a glob.") from error


class Configuration:
    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._script = parse_script(file.name, read_test_text(file))
        except UnloadableError as error:
            raise InputError(f"{file}: it does not parse ({error}). Correct that line.") from error
        self._objects = [entries_of(node) for node in self._script.nodes if isinstance(node, ast.Dict)]

    def projects(self, wanted: Collection[str]) -> list[Project]:
        """Leaves out those that only set others up, or tear them down. With no names, all others are wanted."""
        projects = self._all_projects
        helpers = {name for project in projects for name in project.words("dependencies", "teardown")}
        projects = [
            project
            for project in projects
            if not any(name in helpers and PREPARES.search(str(name)) for name in project.words("name"))
        ]
        names = {name.lower() for name in wanted}
        named = [project for project in projects if names & {str(name).lower() for name in project.words("name")}]
        return named or projects  # a name may be computed, and a run says so if there is none

    @cached_property
    def bdd_calls(self) -> list[ast.Call]:
        return [call for call in self._script.calls if self._script.called_name(call) in DEFINE_BDD]

    def bdd_options(self, projects: Collection[Project]) -> list[Project]:
        """Returns what playwright-bdd is told for these projects. A call that no project shows as its own counts."""
        everyone = self._all_projects
        calls = [
            call
            for call in self.bdd_calls
            if any(one.is_made_by(call) for one in projects) or not any(one.is_made_by(call) for one in everyone)
        ]
        return [self._project(entries_of(self._script.constant(call.args[0])) if call.args else {}) for call in calls]

    @cached_property
    def _all_projects(self) -> list[Project]:
        settings = max(self._objects, key=lambda entries: len(TOP_LEVEL_KEYS & entries.keys()), default={})
        own = list(_outermost_objects(self._script.constant(settings["projects"]))) if "projects" in settings else []
        return [self._project(settings | entries) for entries in own or [{}]]

    @cached_property
    def server_commands(self) -> list[str]:
        """Returns the command of each `webServer`, after a `cd` if it has a folder. One that is computed is empty."""
        if not any("web_server" in entries for entries in self._objects):
            return []
        commands = []
        for server in (self._project(entries) for entries in self._objects if "command" in entries):
            command = " ".join(str(part.value) for part in server.constants("command"))
            folder = "/".join(str(part.value) for part in server.constants("cwd"))
            commands.append(f"cd {folder} && {command}" if folder else command)
        return commands or [""]

    def _project(self, settings: Mapping[str, ast.expr]) -> Project:
        return Project(self._script, self._file.parent, settings)


def _strings_in(node: ast.AST) -> Iterator[ast.Constant]:
    """Yields them in the order in which they are written."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    for child in children(node):
        yield from _strings_in(child)


def _outermost_objects(node: ast.AST) -> Iterator[dict[str, ast.expr]]:
    if isinstance(node, ast.Dict):
        yield entries_of(node)
    else:
        for child in children(node):
            yield from _outermost_objects(child)
