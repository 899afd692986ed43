"""Finds the project's own Playwright and the Node.js that runs it, and refuses those that are too old."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.text import read_text

OLDEST_NODE = (20, 12)
OLDEST_PLAYWRIGHT = (1, 32)
PACKAGES = ("@playwright/test", "playwright")
INSTALLERS = {"pnpm-lock.yaml": "pnpm install", "yarn.lock": "yarn install", "package-lock.json": "npm ci"}
ONLY_TO_READ = "or only review the tests with --mode basic"


def require_node() -> None:
    node = shutil.which("node")
    wanted = f"Install Node.js {_text(OLDEST_NODE)} or later, {ONLY_TO_READ}."
    if node is None:
        raise InputError(f"Playwright Test needs Node.js, and `node` is not on the PATH. {wanted}")
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=False).stdout.strip()
    if _numbers(version) < OLDEST_NODE:
        raise InputError(f"{node} is Node.js {version or 'of no known version'}. {wanted}")


def find_program(root: Path, configuration: Path) -> Path:
    """Returns the script behind `npx playwright`."""
    folders = [folder for folder in configuration.parents if folder.is_relative_to(root)]
    packages = (folder / "node_modules" / name for name in PACKAGES for folder in folders)
    package = next((found for found in packages if (found / "cli.js").is_file()), None)
    if package is None:
        lock_files = (folder / name for folder in folders for name in INSTALLERS)
        command = next((INSTALLERS[file.name] for file in lock_files if file.is_file()), "npm install")
        raise InputError(
            f"{configuration.parent}: @playwright/test is not in node_modules. Run `{command}`, {ONLY_TO_READ}."
        )
    version = json.loads(read_text(package / "package.json"))["version"]
    if _numbers(version) < OLDEST_PLAYWRIGHT:
        raise InputError(
            f"{package} is version {version}. Update it to {_text(OLDEST_PLAYWRIGHT)} or later, {ONLY_TO_READ}."
        )
    return package / "cli.js"


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def _text(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
