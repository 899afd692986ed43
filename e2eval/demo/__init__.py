"""Each demo is a small shop and its tests.

The static one is written out in E2EDev's layout, so it also shows the input format. The served one, in `served/`, is
an ordinary Behave project with a Python server.
"""

import json
import tomllib
from pathlib import Path

from e2eval.inputs.e2edev import SOURCE_FOLDERS, TESTS_FILE
from e2eval.run.folder import owned, refuse_folder_of_a_series

HERE = Path(__file__).parent
DEMO_LABELS = HERE / "labels.json"
PROJECT = "input/tea-shop"
SERVED = HERE / "served"
SERVED_PROJECT = "project"


def write_demo_project(output: Path) -> Path:
    """Writes the project into a run's output folder, and returns its own folder, which `e2eval run` accepts."""
    files = {f"{PROJECT}/{SOURCE_FOLDERS[1]}/{file.name}": file.read_bytes() for file in (HERE / "app").iterdir()}
    files[f"{PROJECT}/{TESTS_FILE}"] = _tests_file().encode()
    _write(output, files)
    return output / PROJECT


def write_served_project(output: Path) -> Path:
    """Writes the served project into a run's output folder, and returns its own folder."""
    files = {}
    for file in sorted(SERVED.rglob("*")):
        if file.is_file() and file.parent.name != "__pycache__":  # pip compiles what it installs
            files[f"{SERVED_PROJECT}/{file.relative_to(SERVED).as_posix()}"] = file.read_bytes()
    _write(output, files)
    return output / SERVED_PROJECT


def _write(output: Path, files: dict[str, bytes]) -> None:
    folder = owned(output)
    refuse_folder_of_a_series(output)
    with folder.in_use():
        # A folder without a ledger may hold these very files.
        folder.foresee(name for name, content in files.items() if not _holds(output / name, content))
        folder.write(files.items())


def _holds(file: Path, content: bytes) -> bool:
    return file.is_file() and file.read_bytes() == content


def _tests_file() -> str:
    suite = tomllib.loads((HERE / "suite.toml").read_text(encoding="utf-8"))
    step_code = (HERE / "steps.py").read_text(encoding="utf-8")
    requirements = {
        str(number): {
            "requirement": {"description": requirement["text"]},
            "test_cases": [
                {"test_case": [f"Feature: {requirement['feature']}\n\n{scenario}"], "step_code": step_code}
                for scenario in requirement["scenarios"]
            ],
        }
        for number, requirement in enumerate(suite["requirements"], 1)
    }
    return json.dumps({"summary": {"overview": suite["summary"]}, "finegrained_rewith_test": requirements}, indent=2)
