"""`e2eval sweep`. Each variant is a start of one run, so they share its log: its answers, and its spending."""

import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bus.files import write_atomically
from e2eval.errors import InputError
from e2eval.reports.files import json_of
from e2eval.reports.page import render_page
from e2eval.run_folder import LOG_FILE
from e2eval.running import Ending, run
from e2eval.settings import Settings, load_settings, read_config
from e2eval.starting import prepare
from scoring.comparing.snapshot import snapshot_of
from scoring.comparing.sweep import Sweep, variant_of

SHARED_RUN = ".shared"
OF_THE_WHOLE_SWEEP = {"output", "resume", "max_cost", "max_model_tokens", "max_time", "dry_run"}


def read_variants(file: Path, flags: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Settings]:
    """A variant's own settings beat the flags, which beat the rest of the file."""
    shared, given = read_config(file), dict(flags)
    if config := given.pop("config", None):
        shared = read_config(config) | shared
    tables = shared.pop("variants", None)
    if not isinstance(tables, dict) or not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(
            f"{file}: it has no variants. Give each a table, such as [variants.rules] with judge = 'rules'."
        )
    variants = {}
    for name, table in tables.items():
        own, place = {key.replace("-", "_"): value for key, value in table.items()}, f"{file}, variant {name}"
        if not re.fullmatch(r"\w[\w.-]{0,59}", name) or name.startswith("sweep."):
            raise InputError(f"{place}: a variant's name is also its folder's. Use letters, digits, dots and dashes.")
        if misplaced := sorted(OF_THE_WHOLE_SWEEP & own.keys()):
            raise InputError(f"{place}: {misplaced[0]} holds for the whole sweep. Move it above the variants.")
        if "judge" in own or "live" in own:
            own = {"live": False} | own
        rest = {key: value for key, value in given.items() if key not in own}
        settings = load_settings(rest, config=place, from_file=shared | own, defaults=defaults)
        variants[name] = settings.model_copy(update={"output": settings.output / SHARED_RUN, "resume": True})
    return variants


def sweep(variants: Mapping[str, Settings]) -> tuple[Sweep, list[Ending]]:
    """One after another, once all are known to be sound. Each gets a copy of the run as it left it."""
    began, shared = time.monotonic(), next(iter(variants.values()))
    folder, endings = shared.output.parent, dict[str, Ending]()
    for name, settings in variants.items():
        prepare(settings)
        if (folder / name).exists() and not (shared.output.exists() and (folder / name / LOG_FILE).exists()):
            raise InputError(f"{folder / name} is not from this sweep, and would be replaced. Choose another --output.")
    for name, settings in variants.items():
        time_left = None if shared.max_time is None else max(0, shared.max_time - (time.monotonic() - began))
        ending = endings[name] = run(settings.model_copy(update={"max_time": time_left}))
        shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(shared.output, folder / name)
        if ending.interrupted:
            break
    first = snapshot_of(next(iter(endings.values())).evaluation)
    found = Sweep(
        complete=len(endings) == len(variants) and all(each.evaluation.complete for each in endings.values()),
        spent_usd=ending.evaluation.accounts.total.cost_usd,
        variants=tuple(variant_of(name, each.evaluation, first) for name, each in endings.items()),
    )
    write_atomically(folder / "sweep.json", json_of(found))
    write_atomically(folder / "sweep.html", render_page("sweep", sweep=found, served=False))
    return found, list(endings.values())
