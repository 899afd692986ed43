"""Starts the project's own `playwright test` on its own configuration, which our hook adapts."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from ...drivers.playwright.launching import node_variables, option_to_require
from ...protocol import Chrome
from ...system.processes import OWN_GROUP, end_group
from ..base import SessionError
from .listing import ListedTest

HOOK = Path(__file__).with_name("hook") / "index.cjs"
SECONDS_TO_LOAD = 100
OWN_PROJECT = "e2eval"
"""The hook adds this project. Its one test opens no browser, and fails."""
OWN_TEST = """import {{ test }} from {package};
let runs = 0;
test("check", () => {{ throw new Error(`run ${{++runs}}`); }});
"""
ADAPTED = "import theirs from {file};\nexport default globalThis.__e2evalAdapt(theirs);\n"
# Playwright reads neither `import` in CommonJS files of this kind, nor `require` in modules.
AS_A_MODULE = {".cjs": ".mjs", ".cts": ".mts"}
# A tag of a group stands between its title and the next.
TAGS = r"( @\S+)*"

Purpose = Literal["list", "run", "global setup", "warm"]


class HookSettings(TypedDict):
    purpose: Purpose
    project: str
    configuration: str
    folder: str
    socket: str
    ends_waits: bool
    has_no_server: bool
    grep: str | None


class Launcher(NamedTuple):
    """The reader in `e2eval/runners/playwright/` gives these as the hosting's launcher. Paths are relative."""

    program: str
    configuration: str
    grep: str
    projects: list[str]

    @classmethod
    def read(cls, words: Sequence[str]) -> "Launcher":
        program, configuration, grep, *projects = words
        return cls(program, configuration, grep, projects)


class CommandLine(NamedTuple):
    """A session hands this to a job as a list, so it holds only what JSON can."""

    project: str
    launcher: list[str]
    folder: str
    """This is the session's."""
    variables: dict[str, str]
    """The configuration and the set-ups have set these."""
    node_options: str
    """These are the user's own."""
    has_no_server: bool

    def start(
        self, purpose: Purpose, arguments: Sequence[str], chrome: Chrome, *, socket: str = "", ends_waits: bool = False
    ) -> "subprocess.Popen[bytes]":
        """Its output goes to `log_of(purpose)`."""
        launcher = Launcher.read(self.launcher)
        configuration = self.write_own_files()
        settings = HookSettings(
            purpose=purpose,
            project=self.project,
            configuration=str(configuration),
            folder=self.folder,
            socket=socket,
            ends_waits=ends_waits,
            has_no_server=self.has_no_server,
            grep=launcher.grep or None,
        )
        ours = node_variables(chrome, ends_waits=False)
        ours["NODE_OPTIONS"] += f" {option_to_require(HOOK)} {self.node_options}"
        ours |= {"E2EVAL_HOOK": json.dumps(settings), "PWTEST_CACHE_DIR": str(Path(self.folder, "cache"))}
        command = ["node", str(Path(self.project, launcher.program)), "test", f"--config={configuration}", *arguments]
        return self._start(command, ours, self.log_of(purpose))

    def run(self, purpose: Purpose, arguments: Sequence[str], chrome: Chrome) -> None:
        _status_of(self.start(purpose, arguments, chrome))

    def write_specs_of_features(self) -> None:
        """Runs playwright-bdd's generator, as such a project does before its tests."""
        log = Path(self.folder, "bddgen.log")
        variables = {"NODE_OPTIONS": self.node_options}
        if _status_of(self._start(["bddgen", f"--config={self._their_configuration}"], variables, log)):
            raise SessionError(f"bddgen fails: {error_in(log)}. Mend what `npx bddgen` reports.")

    def _start(self, command: list[str], variables: dict[str, str], log: Path) -> "subprocess.Popen[bytes]":
        with log.open("wb") as output:
            return subprocess.Popen(
                command,
                cwd=self.working_folder,
                env=os.environ | self.variables | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **OWN_GROUP,
            )

    @property
    def _their_configuration(self) -> Path:
        return Path(self.project, Launcher.read(self.launcher).configuration)

    @property
    def folders(self) -> list[Path]:
        """Returns the configuration's folder, and those above it up to the project's."""
        return [folder for folder in self._their_configuration.parents if folder.is_relative_to(self.project)]

    @property
    def working_folder(self) -> Path:
        """Tests run where `npm test` would run them: in the package that has the configuration."""
        return next((folder for folder in self.folders if (folder / "package.json").is_file()), Path(self.project))

    def log_of(self, purpose: Purpose) -> Path:
        return Path(self.folder, f"{purpose}.log")

    def write_own_files(self) -> Path:
        """Returns our configuration. It lies beside theirs, since Playwright reads relative paths from there."""
        launcher = Launcher.read(self.launcher)
        theirs = self._their_configuration
        suffix = AS_A_MODULE.get(theirs.suffix, theirs.suffix)
        ours = theirs.with_name(f".e2eval.config{suffix}")
        package = "@playwright/test" if "@playwright" in launcher.program else "playwright/test"
        texts = {
            ours: ADAPTED.format(file=json.dumps(f"./{theirs.name}")),
            theirs.with_name(f".e2eval.check{suffix}"): OWN_TEST.format(package=json.dumps(package)),
        }
        for file, text in texts.items():
            if not file.exists():
                file.write_text(text)
        return ours


def arguments_for(tests: Sequence[ListedTest], *, shares_a_line: bool) -> list[str]:
    """The tests are of one project. Only their titles tell apart those that a loop declares on one line."""
    arguments = list(dict.fromkeys(f"{escaped(test['file'])}$:{test['line']}" for test in tests))
    if shares_a_line:
        titles = (f"{TAGS} ".join(map(escaped, test["titles"])) for test in tests)
        arguments.append(f"--grep=/ ({'|'.join(titles)}){TAGS}$/")
    if tests[0]["project"]:
        arguments.append(f"--project={tests[0]['project']}")
    return arguments


def _status_of(process: "subprocess.Popen[bytes]") -> int:
    """Waits for a process that should only have to load the project, and then ends all that it has started."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(SECONDS_TO_LOAD)
    end_group(process.pid)
    return process.wait()


def error_in(log: Path) -> str:
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    errors = [line for line in lines if re.match(r"\w*Error\b", line)]
    return (errors or lines or ["it did not end"])[0][:300].removesuffix(".")


def escaped(text: str) -> str:
    """Playwright takes a file's name as a regular expression too."""
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text).replace("\n", r"\n")
