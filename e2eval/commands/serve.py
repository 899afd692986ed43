"""Defines the command `e2eval serve`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from e2eval.commands.base import Exit


def serve_command(
    runs: Annotated[Path, Parameter(help="A folder of runs, or one run.")] = Path("reports"),
    /,
    *,
    port: Annotated[int, Parameter(help="0 takes any free one.", validator=validators.Number(gte=0, lt=2**16))] = 8765,
    labels: Annotated[Path | None, Parameter(help="Where to keep your labels, if not in RUNS/labels.json.")] = None,
) -> Exit:
    """Browse, follow, compare and label runs, on this machine only."""
    from e2eval.dashboard.server import serve  # no other command should pay for importing a web server

    serve(runs, port, labels or runs / "labels.json")
    return Exit.FINISHED
