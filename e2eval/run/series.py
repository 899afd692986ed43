"""A series does several runs as starts of one. They share its log, and so its answers and its spending."""

import re
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from e2eval.errors import InputError
from e2eval.files.owned_folder import Content, OwnedFolder
from e2eval.reports.files import foresee_reports, given_back, json_of
from e2eval.reports.page import render_page
from e2eval.run.folder import LOG_FILE, SHARED_RUN, owned, refuse_folder_of_a_run
from e2eval.run.part_log import part_log_files
from e2eval.run.start import prepare
from e2eval.run.wiring import Ending, run
from e2eval.settings import Settings
from scoring.model.extra_work import ExtraWork
from scoring.model.inventory import Inventory

PART_NAME = re.compile(r"(?!(sweep|grade|study)\.)\w[\w.-]{0,59}")


class Part(NamedTuple):
    settings: Settings
    """Its output is the folder of the whole series."""
    inventory: Inventory | None = None
    extra_work: Sequence[ExtraWork] = ()

    @property
    def in_the_shared_run(self) -> Settings:
        return self.settings.model_copy(update={"output": self.settings.output / SHARED_RUN, "resume": True})


@contextmanager
def series_folder(kind: str, parts: Mapping[str, Part]) -> Iterator[OwnedFolder]:
    """Gives the folder of the whole series, in use, once all parts are known to be sound and to have room."""
    first = next(iter(parts.values())).settings
    folder = owned(first.output, [given for part in parts.values() for given in part.settings.inputs])
    folder.require_free()
    refuse_folder_of_a_run(folder.path)
    for name, part in parts.items():
        if part.settings.shard:
            raise InputError("--shard is for `e2eval run`. Split this work with --projects instead.")
        _foresee_part(name, part, prepare(part.in_the_shared_run, part.inventory).event.inventory)
    with folder.in_use():
        folder.foresee([f"{kind}.json", f"{kind}.html"])
        folder.make_folders([SHARED_RUN])
        yield folder


def run_in_turn(parts: Mapping[str, Part]) -> dict[str, Ending]:
    """Each part gets its reports, and its share of the log. An interruption ends the series."""
    began = time.monotonic()
    first = next(iter(parts.values())).settings
    endings: dict[str, Ending] = {}
    for name, part in parts.items():
        settings = part.in_the_shared_run.model_copy(update={"max_time": time_left(first, began)})
        endings[name] = run(settings, part.inventory, part.extra_work)
        copy = _folder_of(name, part)
        with copy.in_use():
            reports = _report_files(settings.output, given_back(copy.path, _config(part)))
            copy.write([*reports, *part_log_files(settings.output, copy)], outdated=lambda _: True)
        if endings[name].interrupted:
            break
    return endings


def _folder_of(name: str, part: Part) -> OwnedFolder:
    return owned(part.settings.output / name, part.settings.inputs)


def _config(part: Part) -> dict[str, object]:
    return part.settings.model_dump(mode="json")


def _foresee_part(name: str, part: Part, inventory: Inventory) -> None:
    folder = _folder_of(name, part)
    folder.require_free()
    was_a_part = (part.settings.output / SHARED_RUN).is_dir() and bool(folder.ledger().files)
    if not (folder.is_empty or was_a_part):
        raise InputError(f"{folder.path} is not from this command, and would be replaced. Choose another --output.")
    folder.foresee([LOG_FILE])
    foresee_reports(folder, inventory, _config(part))


def _report_files(shared: Path, but: set[str]) -> Iterator[tuple[str, Content]]:
    for name in owned(shared).ledger().files:
        if name not in (LOG_FILE, *but) and (shared / name).is_file():
            yield name, partial(shutil.copyfile, shared / name)


def time_left(settings: Settings, began: float) -> float | None:
    """Returns what is left of `--max-time`, which holds for all starts since `began` on the monotonic clock."""
    if settings.max_time is None:
        return None
    return max(0, settings.max_time - (time.monotonic() - began))


def is_complete(parts: Mapping[str, object], endings: Mapping[str, Ending]) -> bool:
    return len(endings) == len(parts) and all(ending.evaluation.complete for ending in endings.values())


def write_result(folder: OwnedFolder, kind: str, result: object) -> None:
    page = render_page(kind, served=False, **{kind: result})
    folder.write([(f"{kind}.json", json_of(result)), (f"{kind}.html", page)])


def named_paths(given: list[str]) -> dict[str, Path]:
    """Each entry is a path, or `NAME=PATH`."""
    found: dict[str, Path] = {}
    for entry in given:
        name, is_named, rest = entry.partition("=")
        path = Path(entry)
        if is_named and not path.exists():
            path = Path(rest)
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Correct the path.")
        if path == Path(entry):
            name = _name_from(path)
        if name in found:
            raise InputError(f"The name {name} stands twice. Give this one another, as in NAME={path}.")
        if not PART_NAME.fullmatch(name):
            raise InputError(f"{entry} needs a name of its own, in letters, digits and dashes. Write NAME={path}.")
        found[name] = path
    return found


def _name_from(path: Path) -> str:
    name = path.resolve().name if path.is_dir() else path.stem
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60]
