"""`make bench`: the whole matrix of mutants and passing tests, against the plain way on a sample of it.

Run it with nothing else going: CPU is read from the whole machine.
"""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import fmean

import psutil

from e2eval import load_evaluation
from tests.bench.plain_way import run_pair

PLAIN_WORKERS = 4
KINDS = ("killed", "survived", "pruned", "unreached")


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def megabytes(root):
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 2**20


def run_e2eval(arguments, module="e2eval"):
    """Its seconds, the machine's CPU seconds, the coordinator's own, and the peak memory of all its processes."""
    began, busy, peak, own = time.monotonic(), busy_seconds(), 0, 0
    run = psutil.Popen([sys.executable, "-m", module, "run", *map(str, arguments)])
    for tick in range(10**9):
        with suppress(psutil.Error):
            own = sum(run.cpu_times()[:2])
        peak = max(peak, megabytes(run)) if tick % 20 == 10 else peak
        with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
            if run.wait(0.5):
                sys.exit("e2eval did not finish.")
            break
    return time.monotonic() - began, busy_seconds() - busy, own, peak


def cells_of(report):
    """Each pair of a mutant and a test that passes steadily, by what became of it."""
    cells = {kind: [] for kind in (*KINDS, "other")}
    for test in (test for test in report.tests if test.mutation):
        for mutant in report.mutation_results[test.project_id]:
            lists = {
                "killed": mutant.killed_by_record_keys,
                "pruned": mutant.pruned_record_keys,
                "survived": mutant.survived_record_keys,
            }
            otherwise = "other" if mutant.error_summary else "unreached"
            cells[next((kind for kind, keys in lists.items() if test.record_key in keys), otherwise)].append(
                (test, mutant)
            )
    return cells


def check_the_plain_way(data, sample, workers=PLAIN_WORKERS):
    """For each pair: whether it agrees, and the seconds of the machine that it took."""

    def check(drawn):
        (kind, (test, mutant)), began = drawn, time.monotonic()
        outcome = run_pair(data / test.project_id, test.record_key, mutant)
        return outcome == ("failed" if kind == "killed" else "passed"), (time.monotonic() - began) / workers

    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(check, sample))


def plain_estimate(cells, sample, results):
    """Pairs that fail and pairs that pass take different times, and a sample may favour either."""
    times = {True: [], False: []}
    for (kind, _), (_, seconds) in zip(sample, results, strict=True):
        times[kind == "killed"].append(seconds)
    return sum(len(found) * fmean(times[kind == "killed"] or times[kind != "killed"]) for kind, found in cells.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="an E2EDev checkout")
    parser.add_argument("--projects", type=int, default=4, help="how many, drawn with a fixed seed")
    parser.add_argument(
        "--sample", type=int, default=40, help="pairs to run the plain way, drawn from the whole matrix"
    )
    parser.add_argument("--each", type=int, help="instead, so many each of killed, survived and pruned pairs")
    parser.add_argument("--output", type=Path, default=Path("reports/bench"))
    parser.add_argument("--reuse", action="store_true", help="check the run that is in --output, without a new one")
    parser.add_argument("--by-job", action="store_true", help="show the CPU of each kind of job, which slows the run")
    given, dice = parser.parse_args(), Random(0)
    files = sorted(given.root.glob("**/E2ESD_Bench_*/requirment_with_tests.json"))
    if not files:
        sys.exit(f"{given.root} is no E2EDev checkout. Clone SCUNLP/E2EDev, and give its path as E2EDEV=...")
    projects = sorted(file.parent.name for file in dice.sample(files, min(given.projects, len(files))))
    if not given.reuse:
        (given.output / "events.sqlite").unlink(missing_ok=True)
        arguments = [given.root, "--projects", ",".join(projects), "--output", given.output]
        arguments += ["--offline", "--quiet", "--coverage-method", "cdp"]
        seconds, cpu, own, peak = run_e2eval(arguments, "tests.bench.cpu_by_job" if given.by_job else "e2eval")

    cells = cells_of(load_evaluation(given.output))
    size, ran = sum(map(len, cells.values())), len(cells["killed"] + cells["survived"])
    print(f"Matrix: {size} pairs; " + ", ".join(f"{len(found)} {kind}" for kind, found in cells.items()))
    drawable = [(kind, cell) for kind in KINDS for cell in cells[kind]]
    sample = dice.sample(drawable, min(given.sample, len(drawable)))
    if given.each:
        sample = [(kind, cell) for kind in KINDS[:3] for cell in dice.sample(cells[kind], given.each)]
        dice.shuffle(sample)
    if not given.reuse:
        print(f"e2eval: {seconds:.0f} s for {', '.join(projects)}; peak memory {peak:.0f} MB")
        print(f"CPU, all jobs included: {1000 * cpu / ran:.0f} ms a pair run, {1000 * cpu / size:.0f} ms a pair in all")
        print(f"The coordinator's share of it: {own / cpu:.1%}", flush=True)
    results = check_the_plain_way(files[0].parents[1], sample)
    disagreeing = [drawn for drawn, (agrees, _) in zip(sample, results, strict=True) if not agrees]
    estimate = plain_estimate(cells, sample, results)
    print(f"The plain way: {estimate / size:.2f} s a pair, so {estimate:.0f} s for the matrix")
    if not given.reuse:
        print(f"Ratio: {estimate / seconds:.1f}")
    print(f"Verdicts: {len(sample) - len(disagreeing)} of {len(sample)} agree")
    # Four at a time, the plain way can lose a race against a page's timer whatever the mutant is.
    alone = check_the_plain_way(files[0].parents[1], disagreeing, workers=1)
    for (kind, (test, mutant)), (agrees, _) in zip(disagreeing, alone, strict=True):
        print(f"  {test.record_key}, {kind}: {mutant.mutant_id} at {mutant.file}:{mutant.line}, {mutant.replacement!r}")
        print(f"    Run again alone, it {'agrees' if agrees else 'still disagrees'}.")


if __name__ == "__main__":
    main()
