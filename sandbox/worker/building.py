"""Runs a project's build in a copy of its own, and reports the files that this has changed."""

import base64
import os
from pathlib import Path

from ..protocol import BUILD_SECONDS, Hosting, Report, env_error
from ..system.copies import Copy
from .commands import Command

NOT_OUTPUT = ("node_modules", "__pycache__", ".cache", ".next/cache", ".angular", ".parcel-cache")


def build(folder: str, command_text: str, hosting: Hosting, worker_folder: Path) -> Report:
    copy = Copy(folder, worker_folder, hosting["linked"], hosting["left_out"])
    command = Command("--build-command", command_text, worker_folder / "build.log")
    try:
        before = _times_of_files(copy.path)
        if not command.run(copy.path, BUILD_SECONDS):
            return env_error("application", f"`{command_text}` failed or hung: {command.last_output}")
        after = _times_of_files(copy.path)
        built: dict[str, str | None] = dict.fromkeys(before.keys() - after.keys())
        for file, changed_at in after.items():
            if changed_at != before.get(file):
                built[file] = base64.b64encode((copy.path / file).read_bytes()).decode()
        return {"built": built}
    finally:
        command.stop()
        copy.discard()


def _times_of_files(root: Path) -> dict[str, int]:
    times = {}
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not any(Path(parent, name).match(cache) for cache in NOT_OUTPUT)]
        for file in (Path(parent, name) for name in names):
            if file.is_file():
                times[file.relative_to(root).as_posix()] = file.stat().st_ctime_ns
    return times
