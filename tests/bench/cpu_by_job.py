"""Runs `e2eval` with the arguments given, and then prints how much CPU each kind of job took in the workers."""

import atexit
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from e2eval.cli import main
from sandbox.machine.worker import Worker

jobs = Counter()
seconds = Counter()
seconds_so_far = Counter()
real_ask = Worker.ask


def tree_seconds(pid):
    """It counts the children that have ended too. psutil would read every process of the machine for each job."""
    total = 0
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        total += sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                total += sum(map(tree_seconds, (thread / "children").read_text().split()))
    return total


def kind_of(job):
    if "watch" not in job:
        return "Other"
    if job["replay"]:
        return "Replayed bundles"
    if job["engine"] == "plain":
        return "Runs on the plain engine"
    if "probes" in job["watch"]:
        return "Controls" if job["watch"]["probes"]["active"] is None else "Ordinary runs of mutants"
    if job["watch"]:
        return "Coverage runs"
    return "Baselines" if job["records"] else "Experiments"


async def ask(worker, job, **options):
    report = await real_ask(worker, job, **options)
    jobs[kind_of(job)] += 1
    if worker._process:
        pid = worker._process.pid
        now = tree_seconds(pid)
        seconds[kind_of(job)] += max(0, now - seconds_so_far[pid])
        seconds_so_far[pid] = now
    return report


def print_table():
    for kind, taken in seconds.most_common():
        print(f"  {kind}: {jobs[kind]} jobs, {taken:.0f} s of CPU, {1000 * taken / jobs[kind]:.0f} ms a job")


if __name__ == "__main__":
    Worker.ask = ask
    atexit.register(print_table)
    main()
