"""Defines the command `e2eval merge`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from e2eval.commands.base import Exit, exit_of
from e2eval.reports.terminal import print_closing_table
from e2eval.run.merging import merge
from e2eval.run.wiring import Ending


def merge_command(
    shards: Annotated[list[Path], Parameter(help="The output folders of runs with --shard.")],
    /,
    *,
    output: Annotated[Path, Parameter(help="The folder for the whole run.")],
) -> Exit:
    """Join the shards of a run."""
    evaluation = merge(shards, output)
    print_closing_table(evaluation, output)
    return exit_of(Ending(evaluation, interrupted=False))
