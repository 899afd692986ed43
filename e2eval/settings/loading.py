"""Loads the settings. A flag beats `--config`, then the project's own file, then the default."""

import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.files.text import read_text
from e2eval.settings.model import Settings
from scoring.model.agents import Judge

PROJECT_SETTINGS = "e2eval.toml"
ONLY_BY_THE_USER = ("allow_remote_app", "base_url", "confine")
PATH_SETTINGS = ("requirements_file", "setup", "faults", "output", "contracts", "prompts", "har", "python")
TEST_FILES = ("*.feature", "test_*.py", "*_test.py", "conftest.py")
PRESETS = Path(__file__).parents[2] / "configs"


def load_settings(
    given: Mapping[str, Any],
    *,
    config: str | Path | None = None,
    defaults: Mapping[str, Any] | None = None,
    from_file: Mapping[str, Any] | None = None,
) -> Settings:
    """With `from_file`, the file has been read already, and `config` only names it."""
    if from_file is None:
        from_file = read_config(config) if config else {}
    own_file = _project_file(given.get("input") or from_file.get("input"))
    of_the_project = _project_settings(own_file) if own_file else {}
    from_environment = {}
    if os.environ.get("E2EVAL_OFFLINE", "0") not in ("", "0"):
        from_environment["offline"] = True
    values = {**(defaults or {}), **of_the_project, **from_file, **from_environment, **given}
    if given.get("live") and given.get("judge", Judge.MODEL) != Judge.MODEL:
        raise InputError(f"--live asks for the model, but --judge is {given['judge']}. Drop one.")
    if values.get("live") is True and "judge" not in given:
        values["judge"] = Judge.MODEL
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        files = dict.fromkeys(of_the_project, own_file) | dict.fromkeys(from_file, config)
        raise InputError(_refusal(error, values, given, files)) from error


def _refusal(
    error: ValidationError, values: Mapping[str, Any], given: Mapping[str, Any], files: Mapping[str, object]
) -> str:
    location, problem = first_problem(error)
    name = str(location[0])
    place = f"--{name.replace('_', '-')}" if name in given else f"{files.get(name)}: {name}"
    if name == "waive":
        if len(location) > 1 and isinstance(location[1], int):
            place += f" {location[1] + 1}"
        cure = "Give each [[waive]] a finding, a reason and, if you like, a test"
        return f"{place}: {' '.join([*map(str, location[2:]), problem.lower()])}. {cure}."
    if name in Settings.model_fields:
        may_hold_a_password = name in ("base_url", "postgres")
        shown = "that" if may_hold_a_password else repr(_as_typed(values[name]))
        return f"{place} cannot be {shown}: {problem}."
    nearest = get_close_matches(name, Settings.model_fields, n=1)
    cure = f"Did you mean {nearest[0]}?" if nearest else "`e2eval run --help` lists them."
    return f"{place} is not a setting. {cure}"


def _project_file(given: object) -> Path | None:
    """Looks for the project's settings in the folder given or, for some of a project's tests, above it."""
    if not isinstance(given, str | Path):
        return None
    path = Path(given)
    folders = [path]
    if path.suffix in (".feature", ".py") or any(any(path.glob(pattern)) for pattern in TEST_FILES):
        folders += path.resolve().parents
    for folder in folders[:6]:
        if (folder / PROJECT_SETTINGS).is_file():
            return folder / PROJECT_SETTINGS
    return None


def _project_settings(file: Path) -> dict[str, Any]:
    """Reads the project's settings file. The paths in it start from its own folder."""
    found = read_config(file)
    for name in ONLY_BY_THE_USER:
        if name in found:
            raise InputError(f"{file}: only whoever runs e2eval can agree to {name}. Give it as a flag instead.")
    for name in PATH_SETTINGS:
        value = found.get(name)
        if isinstance(value, str) and (name != "python" or "/" in value):
            found[name] = str(file.parent / value)
    return found


def _as_typed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def read_config(config: str | Path) -> dict[str, Any]:
    presets = {file.stem: file for file in sorted(PRESETS.glob("*.toml"))}
    file = presets.get(str(config), Path(config))
    if not file.is_file():
        raise InputError(f"{config}: no such file. Give a TOML file, or one of {', '.join(presets)}.")
    try:
        return {name.replace("-", "_"): value for name, value in tomllib.loads(read_text(file)).items()}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file}: not valid TOML: {error}. Correct it there.") from error
