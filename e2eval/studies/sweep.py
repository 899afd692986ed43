"""`e2eval sweep` runs variants of the settings, as a series."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from e2eval.errors import InputError
from e2eval.run.series import PART_NAME, Part, is_complete, run_in_turn, series_folder, write_result
from e2eval.run.wiring import Ending
from e2eval.settings import Settings, load_settings, read_config
from scoring.comparing.baseline import snapshot_of
from scoring.comparing.sweep import Sweep, variant_of

OF_THE_WHOLE_SWEEP = {"output", "resume", "max_cost", "max_model_tokens", "max_time", "dry_run"}


def read_variants(file: Path, flags: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Settings]:
    """A variant's own settings beat the flags, which beat the rest of the file."""
    shared = read_config(file)
    given = dict(flags)
    if config := given.pop("config", None):
        shared = read_config(config) | shared
    tables = shared.pop("variants", None)
    if not isinstance(tables, dict) or not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(
            f"{file}: it has no variants. Give each a table, such as [variants.rules] with judge = 'rules'."
        )
    variants = {}
    for name, table in tables.items():
        own = {key.replace("-", "_"): value for key, value in table.items()}
        place = f"{file}, variant {name}"
        if not PART_NAME.fullmatch(name):
            raise InputError(f"{place}: a variant's name is also its folder's. Use letters, digits, dots and dashes.")
        if misplaced := sorted(OF_THE_WHOLE_SWEEP & own.keys()):
            raise InputError(f"{place}: {misplaced[0]} holds for the whole sweep. Move it above the variants.")
        if "judge" in own or "live" in own:
            own = {"live": False} | own
        rest = {key: value for key, value in given.items() if key not in own}
        variants[name] = load_settings(rest, config=place, from_file=shared | own, defaults=defaults)
    return variants


def sweep(variants: Mapping[str, Settings]) -> tuple[Sweep, list[Ending]]:
    parts = {name: Part(settings) for name, settings in variants.items()}
    with series_folder("sweep", parts) as folder:
        endings = run_in_turn(parts)
        first = snapshot_of(next(iter(endings.values())).evaluation)
        found = Sweep(
            complete=is_complete(variants, endings),
            spent_usd=list(endings.values())[-1].evaluation.accounts.total.cost_usd,
            variants=tuple(variant_of(name, each.evaluation, first) for name, each in endings.items()),
        )
        write_result(folder, "sweep", found)
    return found, list(endings.values())
