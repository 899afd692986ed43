"""Defines the command `e2eval export`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from pydantic import ValidationError

from e2eval.commands.base import Exit, Run
from e2eval.errors import InputError
from e2eval.files.owned_folder import write_named_file
from e2eval.files.text import read_text
from e2eval.reports.files import json_of
from e2eval.run.baselines import read_snapshot
from scoring.comparing.baseline import Snapshot


def export_command(
    run: Run, /, *, output: Annotated[Path | None, Parameter(help="The file to write, instead of stdout.")] = None
) -> Exit:
    """Make a compact baseline of a run, to commit and compare with."""
    snapshot = read_snapshot(run)
    if not snapshot.complete:
        raise InputError(f"The run in {run} is incomplete, so nothing could pass against it. Finish it with --resume.")
    if output:
        write_named_file(output, json_of(snapshot), is_ours=_is_a_baseline, inputs=[run])
    else:
        sys.stdout.buffer.write(json_of(snapshot))
    return Exit.FINISHED


def _is_a_baseline(file: Path) -> bool:
    try:
        Snapshot.model_validate_json(read_text(file), extra="forbid")
    except ValidationError:
        return False
    return True
