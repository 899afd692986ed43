"""Defines the command `e2eval sweep`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import Exit, exit_of
from e2eval.commands.estimates import print_estimates
from e2eval.reports.terminal import print_sweep
from e2eval.run.series import Part
from e2eval.settings.flags import takes_settings
from e2eval.studies.sweep import read_variants, sweep

SWEEP_OUTPUT = Path("reports/sweep")


@takes_settings({"output": SWEEP_OUTPUT})
def sweep_command(
    file: Annotated[Path, Parameter(help="Settings in TOML, with a [variants.NAME] table for each variant.")],
    /,
    **flags: Any,
) -> Exit:
    """Run variants of the settings under one budget, and show them side by side."""
    variants = read_variants(file, flags, {"output": SWEEP_OUTPUT})
    shared = next(iter(variants.values()))
    if shared.dry_run:
        return print_estimates({name: Part(settings) for name, settings in variants.items()})
    found, endings = sweep(variants)
    if not shared.quiet:
        print_sweep(found, shared.output)
    return max(map(exit_of, endings))
