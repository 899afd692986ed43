"""A small shop and its tests. They are written out in E2EDev's layout, so they also show the input format."""

import json
import tomllib
from pathlib import Path

from bus.files import write_atomically
from e2eval.errors import InputError
from e2eval.inputs.e2edev import SOURCE_FOLDERS, TESTS_FILE

HERE = Path(__file__).parent
DEMO_LABELS = HERE / "labels.json"


def write_demo_project(root: Path) -> Path:
    """Returns the project's folder, which `e2eval run` accepts."""
    project = root / "tea-shop"
    files = {f"{SOURCE_FOLDERS[1]}/{file.name}": file.read_bytes() for file in (HERE / "app").iterdir()}
    try:
        for name, content in {TESTS_FILE: _tests_file().encode(), **files}.items():
            write_atomically(project / name, content)
    except OSError as error:
        raise InputError(f"Cannot write to {root}: {error.strerror}. Choose another --output.") from error
    return project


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
