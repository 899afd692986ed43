"""Runs and browsers that are killed at random. E2EVAL_TEST_ROUNDS sets how often."""

import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from random import Random

import psutil
import pytest

from e2eval import load_evaluation
from tests.commands.test_resume import is_alive, wait_for
from tests.forking import run_forked
from tests.support import command

ROUNDS = int(os.environ.get("E2EVAL_TEST_ROUNDS", "3"))
DEMO = ["demo", "--workers", 2, "--runner-timeout", 60, "--quiet", "--resume", "--coverage-method", "cdp"]
DEMO += ["--requirements", 2, "--max-mutants", 8] if ROUNDS < 10 else []


def scores(folder):
    report = load_evaluation(folder)
    tests = [(test.test_quality_score, test.mutation_score, test.origin, test.coverage) for test in report.tests]
    return report.complete, tests, [mutant.status for mutant in report.mutation_results["tea-shop"]]


def answered(folder):
    query = "SELECT key FROM events WHERE event LIKE '%\"kind\":\"%\\_ran\"%' ESCAPE '\\'"
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{folder}/events.sqlite?mode=ro", uri=True)) as log:
        return [key for (key,) in log.execute(query)]
    return []


def family(run):
    with suppress(psutil.Error):
        return psutil.Process(run.pid).children(recursive=True)
    return []


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    run_forked("e2eval", *DEMO, "--output", folder)
    return folder


def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(unbroken, tmp_path):
    dice = Random(1)
    for _ in range(ROUNDS):
        run, before = subprocess.Popen(command("e2eval", *DEMO, "--output", tmp_path)), len(answered(tmp_path))
        if dice.random() < 0.7:
            wait_for(lambda run=run, before=before: len(answered(tmp_path)) > before or run.poll() is not None)
        time.sleep(dice.uniform(0, 1.5))
        processes = family(run)
        run.send_signal(dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
        run.wait()
        wait_for(lambda processes=processes: not any(map(is_alive, processes)))

    assert run_forked("e2eval", *DEMO, "--output", tmp_path).returncode == 0
    assert scores(tmp_path) == scores(unbroken)
    assert sorted(answered(tmp_path)) == sorted(answered(unbroken))  # so no finished job ran twice


def test_browsers_killed_at_random_change_no_score(unbroken, tmp_path):
    dice, kills = Random(2), 0
    run = subprocess.Popen(command("e2eval", *DEMO, "--output", tmp_path, "--runtime-retries", 50))
    while run.poll() is None and kills < 3 * ROUNDS:
        time.sleep(dice.uniform(0.3, 1.5))
        with suppress(psutil.Error, IndexError):
            dice.choice([process for process in family(run) if "chrom" in process.name()]).kill()
            kills += 1

    assert (run.wait(), kills > 0) == (0, True)
    assert scores(tmp_path) == scores(unbroken)


def test_a_full_disk_loses_no_finished_work(tmp_path):
    """A cap on the size of files makes each write fail as a full disk would."""
    arguments = ["demo", "--mode", "basic", "--quiet", "--resume", "--output", tmp_path]
    full = subprocess.run(["prlimit", "--fsize=120000", *command("e2eval", *arguments)], capture_output=True, text=True)
    assert (full.returncode, full.stderr.count("\n"), "give the same command again" in full.stderr) == (3, 1, True)
    assert run_forked("e2eval", *arguments).returncode == 0
    assert load_evaluation(tmp_path).complete
