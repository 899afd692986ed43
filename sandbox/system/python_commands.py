"""Runs a Python command in this process, as a new Python would."""

import os
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

# Only a shell can run a command with one of these.
SHELL_SYNTAX = re.compile(r"[|&;<>$`*?~#\n]")
CHANGE_OF_FOLDER = re.compile(r"cd +([\w./-]+) *&& *")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class PythonCommand(NamedTuple):
    folder: Path
    variables: dict[str, str]
    arguments: list[str]
    """These are a script, or `-m` and a module, with their own arguments."""


def python_command(command: str, folder: Path) -> PythonCommand | None:
    """Returns None unless the shell command only starts this very interpreter, with no option of Python's own."""
    if change := CHANGE_OF_FOLDER.match(command):
        folder /= change[1]
        command = command[change.end() :]
    if SHELL_SYNTAX.search(command):
        return None
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    variables = {}
    while words and ASSIGNMENT.match(words[0]):
        name, _, value = words.pop(0).partition("=")
        variables[name] = value
    # Python and the system's loader read these only as a process starts.
    if not words or any(name.startswith(("PYTHON", "PATH", "LD_", "TZ", "LC_", "LANG")) for name in variables):
        return None
    program = shutil.which(str(folder / words[0]) if "/" in words[0] else words[0])
    if program is None:
        return None
    if _is_this_python(program):
        is_plain = len(words) > 1 and (words[1] == "-m" or not words[1].startswith("-"))
        return PythonCommand(folder, variables, words[1:]) if is_plain else None
    with Path(program).open("rb") as script:
        first_line = os.fsdecode(script.readline(1000)).strip()
    if first_line.startswith("#!") and _is_this_python(first_line.removeprefix("#!")):
        return PythonCommand(folder, variables, [program, *words[1:]])
    return None


def _is_this_python(program: str) -> bool:
    """All virtual environments link to the same file, so the folder must be the same too."""
    ours = Path(sys.executable)
    return Path(program).parent.resolve() == ours.parent.resolve() and Path(program).resolve() == ours.resolve()


def extend_python_path(value: str) -> None:
    """Python read `PYTHONPATH` as it started, when there was no copy for a relative entry to lead into."""
    sys.path[:0] = [str(Path.cwd() / entry) for entry in value.split(os.pathsep) if entry]


def run_as_main(arguments: list[str]) -> None:
    """The arguments are a script, or `-m` and a module, with their own arguments."""
    sys.orig_argv = [sys.executable, *arguments]  # a server's reloader starts its child by these
    if arguments[0] == "-m":
        sys.argv[:] = arguments[1:]
        sys.path.insert(0, str(Path.cwd()))
        sys.modules.pop(f"{arguments[1]}.__main__", None)
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv[:] = arguments
        sys.path.insert(0, str(Path(arguments[0]).resolve().parent))
        runpy.run_path(arguments[0], run_name="__main__")
