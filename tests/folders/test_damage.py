"""Damaged logs, full disks, read-only folders and kills."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from e2eval import load_evaluation
from tests.folders.commands import RUN, contents, refusal, succeeds
from tests.support import case, command, write_project

DAMAGES = {
    "cut": lambda log: log[:-1000],
    "halved": lambda log: log[: len(log) // 2],
    "middle zeroed": lambda log: log[: len(log) // 2] + bytes(5000) + log[len(log) // 2 + 5000 :],
    "head zeroed": lambda log: bytes(200) + log[200:],
    "emptied": lambda log: b"",
}
GRADE = "grade apps --e2edev-root shop --workers 1 --quiet --output out"
KILLED_IN_A_COPY = """
import os, pathlib, e2eval.cli
replace = pathlib.Path.replace
def die_in_the_part(draft, target):
    if str(target).endswith("apps/summary.md"):
        os._exit(9)
    return replace(draft, target)
pathlib.Path.replace = die_in_the_part
e2eval.cli.main()
"""
SERVED = """
import sys
from pathlib import Path
from starlette.testclient import TestClient
from e2eval import load_evaluation
from e2eval.dashboard.server import Dashboard
client = TestClient(Dashboard(Path("out"), Path("out/labels.json")).application(), "http://localhost")
assert "unreadable" not in client.get("/").text
assert load_evaluation("out").tests[0].record_key in client.get("/run?name=.").text
"""


def with_own_mounts(*lines):
    """Runs shell lines until one fails. Their mounts hold for root too, and end with them."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if (
        not shutil.which("unshare")
        or subprocess.run([*private, "mount -t tmpfs none ."], capture_output=True).returncode
    ):
        pytest.skip("needs a mount namespace")
    environment = os.environ | {"E2EVAL_OFFLINE": "1"}
    return subprocess.run([*private, "\n".join(lines)], capture_output=True, text=True, env=environment)


def typed(line):
    return shlex.join(command("e2eval", *line.split()))


def scores():
    return [test.test_quality_score for test in load_evaluation("out").tests]


def jobs_run(place):
    return json.loads((place / "out/run_manifest.json").read_text())["jobs_run"]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_log_is_one_line_everywhere_and_resume_goes_on(place, damage):
    write_project(place / "shop", {str(number): [case(title=f"T{number}")] for number in range(12)})
    succeeds(RUN)
    log, before, jobs = place / "out/events.sqlite", scores(), jobs_run(place)
    damaged = DAMAGES[damage](log.read_bytes())
    log.write_bytes(damaged)

    readers = ("status out", "report out", "explain out 1::1", "replay out 1::1", "export out", "compare out out")
    for line in (*readers, "strengthen out", "merge out --output whole", RUN):
        assert "--output out --resume" in refusal(line)
    assert succeeds(f"{RUN} --resume").stderr.count("\n") == 1
    assert (place / "out/events.damaged-1.sqlite").read_bytes() == damaged
    assert scores() == before
    assert "Finished" in succeeds("status out").stdout
    if damage in ("cut", "middle zeroed"):
        assert jobs_run(place) < jobs / 2


def test_a_grading_that_is_killed_while_it_copies_a_part_goes_on(place):
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_A_COPY, *GRADE.split(), "--offline"])
    assert killed.returncode == 9
    succeeds(GRADE)
    assert load_evaluation("out/apps").complete
    assert "Finished" in succeeds("status out/apps").stdout


@pytest.mark.parametrize("room", ["8k", "150k"])
@pytest.mark.parametrize(
    "line", [f"{RUN} --resume", "sweep sweep.toml --quiet --output out", "merge one two --output out"]
)
def test_a_full_disk_is_one_line_and_the_same_command_goes_on(place, line, room):
    if line.startswith("merge"):
        succeeds("run shop --mode basic --shard 1/2 --output one")
        succeeds("run shop --mode basic --shard 2/2 --output two")
    done = with_own_mounts(
        f"mkdir out; mount -t tmpfs -o size={room} none out",
        f"{typed(line)} || echo exit $?",
        "cp -a out roomy",
    )
    assert (done.stdout, done.stderr.count("\n")) == ("exit 3\n", 1), done.stderr
    assert "Make room" in done.stderr
    (place / "out").rmdir()
    (place / "roomy").rename("out")
    succeeds(line)


def test_report_on_a_full_disk_leaves_the_earlier_reports(place):
    succeeds(RUN)
    done = with_own_mounts(
        "mkdir full; mount -t tmpfs -o size=2m none full; cp -a out full",
        "cat /dev/zero > full/filler 2> /dev/null || true",
        f"{typed('report full/out')} || echo exit $?",
        "cmp out/evaluation.json full/out/evaluation.json",
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (0, "exit 3\n", 1), done.stderr


def test_a_read_only_run_opens(place):
    write_project(place / "shop", {"1": [case(then="assert el('absent')")]})
    succeeds("run shop --no-coverage --no-mutation --no-experiments --workers 1 --output out")
    shutil.rmtree("out/artifacts")
    before = contents(place / "out")
    done = with_own_mounts(
        "mount --bind out out; mount -o remount,bind,ro out",
        *map(typed, ("status out", "explain out 1::1", "replay out 1::1")),
        shlex.join([sys.executable, "-W", "ignore", "-c", SERVED]),
        f"{typed('report out')} || echo exit $?",
    )
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["exit 2"]), done.stderr
    assert done.stderr.count("\n") == 1
    assert contents(place / "out") == before


def test_a_read_only_copy_of_a_killed_run_shows_its_latest_commits(place):
    succeeds(RUN)
    with closing(sqlite3.connect("out/events.sqlite")) as database:
        database.execute("UPDATE log SET format = 99")
        database.commit()
        shutil.copytree("out", "kept", ignore=shutil.ignore_patterns("*-shm"))
    done = with_own_mounts("mount --bind kept kept; mount -o remount,bind,ro kept", typed("status kept"))
    assert "format 99" in done.stderr
