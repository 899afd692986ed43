"""Several runs as starts of one. They share its log, and so its answers and its spending."""

import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bus.files import write_atomically
from e2eval.errors import InputError
from e2eval.reports.files import json_of
from e2eval.reports.page import render_page
from e2eval.run_folder import LOG_FILE, SHARED_RUN
from e2eval.running import Ending, run
from e2eval.settings import Settings
from e2eval.starting import prepare
from scoring.inventory import Inventory

PART_NAME = re.compile(r"(?!(sweep|grade|study)\.)\w[\w.-]{0,59}")


class Part(NamedTuple):
    settings: Settings
    """Its output is the folder of the whole series."""
    inventory: Inventory | None = None

    @property
    def in_the_shared_run(self) -> Settings:
        return self.settings.model_copy(update={"output": self.settings.output / SHARED_RUN, "resume": True})


def run_in_turn(parts: Mapping[str, Part]) -> dict[str, Ending]:
    """Once all are known to be sound. Each gets a copy of the run as it left it. An interruption ends the series."""
    began, first = time.monotonic(), next(iter(parts.values())).settings
    folder, endings = first.output, dict[str, Ending]()
    refuse_folder_of_a_run(folder)
    for name, part in parts.items():
        if part.settings.shard:
            raise InputError("--shard is for `e2eval run`. Split this work with --projects instead.")
        prepare(part.in_the_shared_run, part.inventory)
        if (folder / name).exists() and not ((folder / SHARED_RUN).exists() and (folder / name / LOG_FILE).exists()):
            raise InputError(
                f"{folder / name} is not from this command, and would be replaced. Choose another --output."
            )
    for name, part in parts.items():
        endings[name] = run(
            part.in_the_shared_run.model_copy(update={"max_time": time_left(first, began)}), part.inventory
        )
        shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(folder / SHARED_RUN, folder / name)
        if endings[name].interrupted:
            break
    return endings


def time_left(settings: Settings, began: float) -> float | None:
    """Of `--max-time`, which holds for all starts since that reading of the monotonic clock."""
    return None if settings.max_time is None else max(0, settings.max_time - (time.monotonic() - began))


def refuse_folder_of_a_run(folder: Path) -> None:
    if (folder / LOG_FILE).exists() and not (folder / SHARED_RUN).is_dir():
        raise InputError(f"{folder} holds a single run. Choose another --output.")


def is_complete(parts: Mapping[str, object], endings: Mapping[str, Ending]) -> bool:
    return len(endings) == len(parts) and all(ending.evaluation.complete for ending in endings.values())


def write_result(folder: Path, name: str, result: object) -> None:
    write_atomically(folder / f"{name}.json", json_of(result))
    write_atomically(folder / f"{name}.html", render_page(name, served=False, **{name: result}))


def named_paths(given: list[str]) -> dict[str, Path]:
    """Each is a path, or `NAME=PATH`."""
    found: dict[str, Path] = {}
    for entry in given:
        name, is_named, rest = entry.partition("=")
        path = Path(rest if is_named and not Path(entry).exists() else entry)
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Correct the path.")
        if path == Path(entry):
            name = re.sub(r"[^\w.-]+", "-", path.resolve().name if path.is_dir() else path.stem).strip(".-")[:60]
        if name in found:
            raise InputError(f"The name {name} stands twice. Give this one another, as in NAME={path}.")
        if not PART_NAME.fullmatch(name):
            raise InputError(f"{entry} needs a name of its own, in letters, digits and dashes. Write NAME={path}.")
        found[name] = path
    return found
