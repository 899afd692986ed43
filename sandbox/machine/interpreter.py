"""Examines the Python that runs a suite, which is ours or the user's own."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from sandbox.machine.confinement import SANDBOX

OLDEST = {"python": "3.10", "behave": "1.2.6", "pytest": "7", "selenium": "4"}
# Keys hash these names and versions, so the list stays as it is.
NAMED = ("python", "behave", "selenium")
DRIVERS = ("selenium", "playwright")
# Without the working folder on its path, so that none of the project's code runs.
NAME_THE_MISSING = (
    "import sys; sys.path = [path for path in sys.path if path]; from importlib.util import find_spec; "
    "print(*(name for name in sys.argv[1:] if not find_spec(name)))"
)


class UnfitInterpreterError(Exception):
    """The message has the cause and the cure."""


@dataclass(frozen=True)
class Python:
    program: str
    versions: dict[str, str]
    """It holds the versions of Python and of every package, by their names in lower case."""
    paths: tuple[Path, ...]
    """The interpreter must be able to read all of these."""

    def __str__(self) -> str:
        return ", ".join(f"{name.title()} {self.versions[name]}" for name in NAMED if name in self.versions)


def examine(python: str, packages: Collection[str]) -> Python:
    """Checks that it has these packages, and a driver.

    It may be a program, or an environment's folder. A link is not followed: that would leave the environment.
    """
    program = os.path.abspath(_find_program(python))  # noqa: PTH100
    try:
        command = [program, "-B", str(SANDBOX / "system/describe.py")]
        description = json.loads(subprocess.run(command, capture_output=True, timeout=60, check=True).stdout)
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        raise UnfitInterpreterError(
            f"{program} does not run as Python {OLDEST['python']} or later. Give one that does"
        ) from error
    versions = description["versions"] | {"python": description["python"]}
    _check_versions(program, versions, packages)
    paths = [] if program == sys.executable else [program, *description["paths"], lent_package().parent]
    return Python(program, versions, tuple(map(Path, paths)))


def _find_program(python: str) -> str:
    for candidate in (python, f"{python}/bin/python", f"{python}/Scripts/python.exe"):
        if found := shutil.which(candidate):
            return found
    raise UnfitInterpreterError(f"{python}: no such program. Give the Python that runs your suite")


def _check_versions(program: str, versions: Mapping[str, str], packages: Collection[str]) -> None:
    for name, oldest in OLDEST.items():
        is_used = name in ("python", *DRIVERS, *packages)
        if is_used and name in versions and _numbers(versions[name]) < _numbers(oldest):
            raise UnfitInterpreterError(
                f"{program} has {name.title()} {versions[name]}. "
                f"Install {oldest} or later there, or give another --python"
            )
    for name in packages:
        if name not in versions:
            raise UnfitInterpreterError(
                f"{program} has no {name.title()}. Run `{program} -m pip install {name}`, or give another --python"
            )
    if not any(name in versions for name in DRIVERS):
        raise UnfitInterpreterError(
            f"{program} has no Selenium and no Playwright. Install the suite's driver there, or give another --python"
        )


def missing_packages(interpreter: Python, names: Iterable[str], variables: Mapping[str, str]) -> list[str]:
    """Returns those of the top-level names that the interpreter lacks. It imports none of them."""
    names = sorted(names)
    command = [interpreter.program, "-B", "-c", NAME_THE_MISSING, *names]
    output = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, **variables}, check=False
    ).stdout
    return [name for name in names if name in output.split()]


def lent_package() -> Path:
    spec = find_spec("websocket")
    assert spec and spec.origin, "our Selenium requires it"
    return Path(spec.origin)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
