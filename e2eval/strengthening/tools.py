"""Runs the project's own formatter and type check. They load the project's code, so they are confined as tests are."""

import re
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from actors.work.workers import Machine
from e2eval.files.text import read_text, unix_lines
from e2eval.project.machine import find_machine
from e2eval.run.folder import SHARED_RUN
from e2eval.settings import Settings
from sandbox.machine.confinement import WORKSPACE
from scoring.model.inventory import Inventory
from scoring.model.values import Place

MOST_SECONDS = 300
SCRIPTS = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
# These name the tools that a project uses, even where those have no settings.
MANIFESTS = ("package.json", "pyproject.toml", "setup.cfg", ".pre-commit-config.yaml")
TYPE_ERROR = re.compile(r"^\s*(.+?)[(:](\d+)(?:[,:]\d+)?\)?(?::| -) error:? (.*)", re.MULTILINE)


class Tool(NamedTuple):
    program: str
    arguments: tuple[str, ...]
    suffixes: tuple[str, ...]
    settings_files: str
    """The names of its files of settings fit this pattern."""


FORMATTERS = (
    Tool("biome", ("format", "--stdin-file-path"), SCRIPTS, "biome.json*"),
    Tool("prettier", ("--stdin-filepath",), SCRIPTS, "*prettier*"),
    Tool("black", ("--quiet", "-", "--stdin-filename"), (".py",), ".black"),
    Tool("ruff", ("format", "--no-cache", "--stdin-filename"), (".py",), "*ruff.toml"),
)
TSC = Tool("tsc", ("--noEmit", "--pretty", "false", "--project"), SCRIPTS, "tsconfig.json")
PYTHON_CHECKERS = (
    Tool("mypy", ("--cache-dir=/dev/null", "--no-pretty", "--follow-imports=silent"), (".py",), "*mypy.ini"),
    Tool("pyright", (), (".py",), "pyrightconfig.json"),
)


class Tools:
    """A record has no project, and so no tools."""

    def __init__(self, settings: Settings, inventory: Inventory) -> None:
        self._settings = settings
        self._inventory = inventory
        self._root = Path(inventory.tests[0].project.folder or "")
        self._copy = settings.output.resolve()
        self._failed: set[str] = set()
        self.formatted = cache(self._formatted)

    def type_errors(self, paths: Collection[str]) -> dict[Place, str]:
        """Checks those files of the patched copy."""
        commands = [*self._checks_of_python(paths), *self._checks_of_scripts(paths)]
        outputs = (self._output_of(command, self._copy, may_fail=True) for command in dict.fromkeys(commands))
        errors = {}
        for file, line, message in (found for output in outputs for found in TYPE_ERROR.findall(output)):
            errors[Place(file=file.removeprefix(f"{self._copy}/"), line=int(line))] = message
        return errors

    def _checks_of_python(self, paths: Collection[str]) -> Iterator[tuple[str, ...]]:
        for tool in PYTHON_CHECKERS:
            files = sorted(path for path in paths if self._program(tool, path))
            if files:
                yield self._program(tool, files[0]), *tool.arguments, *files

    def _checks_of_scripts(self, paths: Collection[str]) -> Iterator[tuple[str, ...]]:
        """Each file is checked with the nearest settings above it."""
        for path in paths:
            above = (folder / TSC.settings_files for folder in Path(path).parents)
            nearest = next((file for file in above if (self._root / file).is_file()), None)
            program = self._program(TSC, path)
            if nearest and program:
                yield program, *TSC.arguments, str(nearest)

    def _formatted(self, path: str, text: str) -> str | None:
        for tool in FORMATTERS:
            if program := self._program(tool, path):
                output = self._output_of((program, *tool.arguments, path), self._root, text)
                return unix_lines(output) if output else None
        return None

    def _program(self, tool: Tool, path: str) -> str:
        """Returns the tool's program if the project has installed it, and uses it for that file."""
        if self._inventory.tests[0].is_record or not path.endswith(tool.suffixes):
            return ""
        folders = [self._root / folder for folder in Path(path).parents]
        manifests = (folder / name for folder in folders for name in MANIFESTS if (folder / name).is_file())
        has_settings = any(any(folder.glob(tool.settings_files)) for folder in folders)
        if not (has_settings or any(re.search(rf"\b{tool.program}\b", read_text(file)) for file in manifests)):
            return ""
        homes = [folder / "node_modules/.bin" for folder in folders]
        if path.endswith(".py") and self._machine.host:
            homes = [Path(self._machine.host.interpreter.program).parent]
        return next((str(home / tool.program) for home in homes if (home / tool.program).is_file()), "")

    @cached_property
    def _machine(self) -> Machine:
        readable = [*self._settings.allow_read, self._root, self._copy]
        settings = self._settings.model_copy(update={"allow_read": readable, "output": self._copy / SHARED_RUN})
        return find_machine(settings, self._inventory, [])

    def _output_of(self, command: tuple[str, ...], folder: Path, text: str = "", *, may_fail: bool = False) -> str:
        """Returns nothing if the tool fails. A type check may, as long as it says what it has found."""
        confinement = self._machine.confinement
        host = self._machine.host
        assert host, "a project's tests have one"
        prefix = [*confinement.prefix(), "--chdir", str(folder)] if confinement else []
        with TemporaryDirectory() as home, suppress(OSError, subprocess.TimeoutExpired):
            done = subprocess.run(
                [*prefix, *command],
                cwd=folder,
                env=host.environment | {"HOME": WORKSPACE if confinement else home},
                input=text,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=MOST_SECONDS,
                check=False,
            )
            if done.returncode == 0 or (may_fail and TYPE_ERROR.search(done.stdout)):
                return done.stdout
        if command[0] not in self._failed:
            self._failed.add(command[0])
            print(f"Warning: {command[0]} failed here, so run it yourself on the patched files.", file=sys.stderr)
        return ""
