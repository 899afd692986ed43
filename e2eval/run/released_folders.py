"""Tells which files are ours in a folder without a ledger.

Release 0.1.0 wrote none, and a copy may drop hidden files.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from e2eval.inputs.contracts import CONTRACTS_FILE
from e2eval.reports.files import MANIFEST
from e2eval.reports.patches import RESULT_FILE

LOG_FILE = "events.sqlite"
SHARED_RUN = ".shared"
# The results of a series, each with a field that only it has.
RESULTS = {"sweep": "variants", "grade": "official", "study": "arms"}


def released_files(folder: Path) -> Iterator[str]:
    """Names the files of a run or a series there, as its own manifest or result tells of them."""
    if (folder / SHARED_RUN / LOG_FILE).exists():
        for name, field in RESULTS.items():
            if {field, "complete"} <= _fields(folder / f"{name}.json").keys():
                yield from (f"{name}.json", f"{name}.html")
    manifest = _fields(folder / MANIFEST)
    if not {"run_id", "e2eval_version", "log_format", "files"} <= manifest.keys():
        return
    yield from (MANIFEST, LOG_FILE)
    yield from (name for name in manifest["files"] if name != CONTRACTS_FILE or _has_unedited_contracts(folder))
    yield from (file.relative_to(folder).as_posix() for file in mirrored_files(folder))
    if holds_a_strengthening(folder):
        yield RESULT_FILE


def holds_a_strengthening(folder: Path) -> bool:
    return {"format_version", "patches", "survivors_before"} <= _fields(folder / RESULT_FILE).keys()


def mirrored_files(folder: Path) -> set[Path]:
    return {file for file in folder.glob(f"mirrors/{'[0-9a-f]' * 16}/**/*") if file.is_file()}


def _has_unedited_contracts(folder: Path) -> bool:
    """Users are invited to edit this one file, and the evaluation still says what it held."""
    suites = _fields(folder / "evaluation.json").get("requirements", [])
    written = {suite["suite_key"]: suite["behaviors"] for suite in suites if suite["behaviors"]}
    return _fields(folder / CONTRACTS_FILE).get("contracts") == written


def _fields(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
