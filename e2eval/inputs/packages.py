"""Reads what a folder's `package.json` says of its scripts and workspaces."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from e2eval.files.text import read_text


class Package(NamedTuple):
    scripts: dict[str, str]
    name: str
    has_workspaces: bool


def package_in(folder: Path) -> Package:
    """npm would refuse a file that cannot be read so, and the application does without it."""
    file = folder / "package.json"
    has_pnpm_workspaces = (folder / "pnpm-workspace.yaml").is_file()
    if file.is_file():
        with suppress(ValueError, TypeError, AttributeError):
            content = json.loads(read_text(file))
            scripts = {name: str(line) for name, line in content.get("scripts", {}).items()}
            return Package(scripts, str(content.get("name", "")), has_pnpm_workspaces or "workspaces" in content)
    return Package({}, "", has_pnpm_workspaces)
