"""The commands of a gate in CI."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from bus.files import write_atomically
from e2eval.commands.base import Exit, Run, Switch, gate
from e2eval.errors import InputError
from e2eval.inputs.snapshots import read_snapshot
from e2eval.inputs.text import read_text
from e2eval.reports.files import json_of
from e2eval.reports.markdown import render
from e2eval.reports.terminal import print_text
from e2eval.settings import load_settings
from scoring.comparing.comparison import compare

Side = Annotated[Path, Parameter(help="A run's folder, or a baseline file.")]


def export_command(
    run: Run, /, *, output: Annotated[Path | None, Parameter(help="The file to write, instead of stdout.")] = None
) -> Exit:
    """Make a compact baseline of a run, to commit and compare with."""
    snapshot = read_snapshot(run)
    if not snapshot.complete:
        raise InputError(f"The run in {run} is incomplete, so nothing could pass against it. Finish it with --resume.")
    _write(output, json_of(snapshot), mark=snapshot.format)
    return Exit.FINISHED


def compare_command(
    base: Side,
    head: Side,
    /,
    *,
    fail_on_regression: Annotated[
        Switch, Parameter(help="Exit 1 if a test regressed, or a run is incomplete.")
    ] = False,
    significant_only: Annotated[Switch, Parameter(help="The same, but only for changes with p under 0.05.")] = False,
    config: Annotated[Path | None, Parameter(help="A settings file with more waivers than HEAD ran with.")] = None,
    markdown: Annotated[Path | None, Parameter(help="Also write the comparison to this file.")] = None,
    json: Annotated[Switch, Parameter(help="Print JSON instead of text.")] = False,
) -> Exit:
    """Say what regressed between two runs, and whether it is more than noise."""
    comparison = compare(read_snapshot(base), read_snapshot(head), load_settings({}, config=config).waive)
    is_gate = fail_on_regression or significant_only
    failures = comparison.gate_failures(significant_only=significant_only) if is_gate else []
    if markdown:
        _write(markdown, render("comparison.md", comparison=comparison, failures=failures).encode(), mark="# e2eval:")
    if json:
        sys.stdout.buffer.write(json_of(comparison))
    else:
        print_text("comparison", comparison=comparison)
    return gate(failures)


def _write(file: Path | None, content: bytes, *, mark: str) -> None:
    """A file of our own has `mark` near its start."""
    try:
        if file and file.is_file() and file.stat().st_size and mark not in read_text(file)[:100]:
            raise InputError(f"{file} holds something else, and would be overwritten. Choose another file.")
        write_atomically(file, content) if file else sys.stdout.buffer.write(content)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Choose another file.") from error
