"""How Basic Mode grows with a suite, and how soon it stops: `python -m tests.bench.growth [SHAPE ...]`."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.bench.shapes import SHAPES, write_project

# A run is stopped and resumed again and again, each time this much later, so that the stops meet every phase.
FIRST_STOP = 2.0
LATER_BY = 1.4
SECONDS_BETWEEN_SIGNALS = 0.3
MAX_TIME = 10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def start(project: Path, output: Path, *flags: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "e2eval", "run", str(project), "--output", str(output)]
    command += ["--mode", "basic", "--offline", *flags]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def cost_of(project: Path, output: Path, *flags: str) -> Cost:
    began = time.monotonic()
    process = start(project, output, *flags)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{project} ended with {process.returncode}"
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def seconds_to_stop(project: Path, output: Path, after: float, signals: int) -> float | None:
    """Returns the time from the first Ctrl-C to the command's end, or None if it ended by itself."""
    process = start(project, output, "--resume")
    with suppress(subprocess.TimeoutExpired):
        assert process.wait(after) == 0, f"{output} could not be resumed"
        return None
    began = time.monotonic()
    process.send_signal(signal.SIGINT)
    if signals == 2:
        time.sleep(SECONDS_BETWEEN_SIGNALS)
        process.send_signal(signal.SIGINT)
    process.wait()
    return time.monotonic() - began


def scored_tests(output: Path) -> object:
    evaluation = json.loads((output / "evaluation.json").read_bytes())
    assert evaluation["complete"], f"{output} is unfinished"
    return evaluation["tests"]


def print_growth(shape: str, sizes: Sequence[int], folder: Path) -> None:
    costs = []
    for size in sizes:
        project = write_project(folder / f"{shape}-{size}", shape, size)
        output = folder / f"{shape}-{size}-report"
        cost = cost_of(project, output)
        costs.append(cost)
        page = (output / "report.html").stat().st_size / 2**20
        log = (output / "events.sqlite").stat().st_size / 2**20
        print(
            f"{shape:12} {size:6}: {cost.cpu_seconds:6.1f} s of CPU ({cost.cpu_seconds / costs[0].cpu_seconds:4.1f} "
            f"times), {cost.megabytes:5.0f} MB of memory, a page of {page:5.1f} MB, a log of {log:5.1f} MB",
            flush=True,
        )


def print_stops(shape: str, size: int, folder: Path) -> None:
    project = write_project(folder / "stopped", shape, size)
    whole = cost_of(project, folder / "whole")
    expected = scored_tests(folder / "whole")
    for signals, name in ((1, "Ctrl-C"), (2, "Ctrl-C twice")):
        output = folder / f"stopped-{signals}"
        waits = []
        after = FIRST_STOP
        while wait := seconds_to_stop(project, output, after, signals):
            waits.append(f"{wait:.1f} (at {after:.0f})")
            after *= LATER_BY
        assert scored_tests(output) == expected, f"{output} differs from a run that was not stopped"
        print(f"{shape} {size}, {name}: seconds to the end: {', '.join(waits)}", flush=True)
    capped = cost_of(project, folder / "capped", "--max-time", str(MAX_TIME))
    print(f"{shape} {size}, --max-time {MAX_TIME}: took {capped.seconds:.1f} s, and {whole.seconds:.1f} s without")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=f"Any of {', '.join(SHAPES)}.")
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 2000])
    parser.add_argument("--no-stops", action="store_true", help="Do not time stops of the first shape.")
    given = parser.parse_args()
    for shape in given.shapes:
        with tempfile.TemporaryDirectory() as folder:
            print_growth(shape, given.sizes, Path(folder))
    if not given.no_stops:
        with tempfile.TemporaryDirectory() as folder:
            print_stops(given.shapes[0], given.sizes[-1], Path(folder))


if __name__ == "__main__":
    main()
