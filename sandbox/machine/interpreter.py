"""The Python that runs a suite: ours, or the user's own."""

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

OLDEST = {"python": "3.10", "behave": "1.2.6", "selenium": "4"}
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
    """Of Python, and of every package, in lower case."""
    paths: tuple[Path, ...]
    """All that it must be able to read."""

    def __str__(self) -> str:
        return ", ".join(f"{name.title()} {self.versions[name]}" for name in OLDEST if name in self.versions)


def examine(python: str, packages: Collection[str]) -> Python:
    """Checks that it has these packages, and a driver.

    It may be a program, or an environment's folder. A link is not followed: that would leave the environment.
    """
    found = next(
        filter(None, map(shutil.which, (python, f"{python}/bin/python", f"{python}/Scripts/python.exe"))), None
    )
    if found is None:
        raise UnfitInterpreterError(f"{python}: no such program. Give the Python that runs your suite")
    program = os.path.abspath(found)  # noqa: PTH100
    try:
        said = json.loads(
            subprocess.run(
                [program, "-B", SANDBOX / "system/describe.py"], capture_output=True, timeout=60, check=True
            ).stdout
        )
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        raise UnfitInterpreterError(
            f"{program} does not run as Python {OLDEST['python']} or later. Give one that does"
        ) from error
    versions = said["versions"] | {"python": said["python"]}
    _check_versions(program, versions, packages)
    paths = [] if program == sys.executable else [program, *said["paths"], lent_package().parent]
    return Python(program, versions, tuple(map(Path, paths)))


def _check_versions(program: str, versions: Mapping[str, str], packages: Collection[str]) -> None:
    for name, oldest in OLDEST.items():
        if name in versions and _numbers(versions[name]) < _numbers(oldest):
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
    """Of these top-level names. It imports none of them."""
    names = sorted(names)
    command = [interpreter.program, "-B", "-c", NAME_THE_MISSING, *names]
    said = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **variables}, check=False).stdout
    return [name for name in names if name in said.split()]


def lent_package() -> Path:
    spec = find_spec("websocket")
    assert spec and spec.origin, "our Selenium requires it"
    return Path(spec.origin)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
