"""Defines the command `e2eval compare`."""

import re
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from e2eval.commands.base import Exit, Switch, gate
from e2eval.files.owned_folder import write_named_file
from e2eval.files.text import read_text, unix_lines
from e2eval.reports.files import json_of
from e2eval.reports.markdown import render
from e2eval.reports.terminal import print_text
from e2eval.run.baselines import read_snapshot
from e2eval.settings import load_settings
from scoring.comparing.comparison import compare
from scoring.model.values import digest

SEAL = "<!-- e2eval "
# Release 0.1.0 wrote no seal.
UNSEALED_HEADING = re.compile(r"# e2eval: \d+ (regressed|improved|flaky|new|removed|not.{1,2}comparable|unchanged)")
Side = Annotated[Path, Parameter(help="A run's folder, or a baseline file.")]


def compare_command(
    base: Side,
    head: Side,
    /,
    *,
    fail_on_regression: Annotated[
        Switch, Parameter(help="Exit 1 if a test regressed, or a run is incomplete.")
    ] = False,
    significant_only: Annotated[Switch, Parameter(help="The same, but only for changes with p under 0.05.")] = False,
    fail_on_lost_kills: Annotated[
        Switch, Parameter(help="As --fail-on-regression, and also if the only test that caught a fault is gone.")
    ] = False,
    config: Annotated[Path | None, Parameter(help="A settings file with more waivers than HEAD ran with.")] = None,
    markdown: Annotated[Path | None, Parameter(help="Also write the comparison to this file.")] = None,
    json: Annotated[Switch, Parameter(help="Print JSON instead of text.")] = False,
) -> Exit:
    """Say what regressed between two runs, and whether it is more than noise."""
    comparison = compare(read_snapshot(base), read_snapshot(head), load_settings({}, config=config).waive)
    failures = []
    if fail_on_regression or significant_only or fail_on_lost_kills:
        failures = comparison.gate_failures(significant_only=significant_only, on_lost_kills=fail_on_lost_kills)
    if markdown:
        text = render("comparison.md", comparison=comparison, failures=failures)
        inputs = [base, head]
        if config:
            inputs.append(config)
        write_named_file(markdown, _sealed(text).encode(), is_ours=_is_an_unedited_comparison, inputs=inputs)
    if json:
        sys.stdout.buffer.write(json_of(comparison))
    else:
        print_text("comparison", comparison=comparison)
    return gate(failures)


def _sealed(text: str) -> str:
    """Returns the text with its hash in a comment, by which a later command knows that nobody has edited it."""
    return f"{text}\n{SEAL}{digest(text)[:12]} -->\n"


def _is_an_unedited_comparison(file: Path) -> bool:
    text = unix_lines(read_text(file))
    if SEAL in text:
        return text == _sealed(text.partition(f"\n{SEAL}")[0])
    return bool(UNSEALED_HEADING.match(text))
