"""Exit 1 means a failed gate, or a fault that `doctor` found, and nothing else."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from e2eval import evaluate
from tests.support import case, command, write_project

WITH_A_FAULT = """
import e2eval.cli, e2eval.commands.status
e2eval.commands.status.read_run = lambda *_: 1 / 0
e2eval.cli.main()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exits")
    evaluate(write_project(folder / "shop", {"1": [case()]}), output=folder / "out")
    return folder


def test_a_fault_of_ours_shows_its_traceback_and_exits_3(folder):
    done = subprocess.run(
        [sys.executable, "-c", WITH_A_FAULT, "status", "out"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 3
    assert "Traceback" in done.stderr
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("--help", 0), ("export out", 0), ("report out", 0), ("run shop --offline --output gated --fail-under 100", 1)],
)
def test_a_closed_pipe_is_quiet_and_leaves_the_exit_code_as_it_is(folder, arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command("e2eval", *arguments.split()), cwd=folder, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == code
    assert b"Broken" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_no_room_for_the_standard_output_exits_3(folder):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command("e2eval", "status", "out"), cwd=folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 3
    assert b"No space left" in done.stderr.splitlines()[-1]
