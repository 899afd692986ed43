"""Stopping and going on, with real processes."""

import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from e2eval import load_evaluation
from tests.forking import run_forked
from tests.support import case, command, write_project


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_leaves_nothing_behind_and_resumes_where_it_was(tmp_path, stop, exit_code):
    runs, go_on = tmp_path / "runs", tmp_path / "go-on"
    note = f"open({str(runs)!r}, 'a').write('%s')"
    hold = f"{note % 'b'}\nimport os, select\nwhile not os.path.exists({str(go_on)!r}): select.select([], [], [], 0.1)"
    project = write_project(tmp_path / "p", {"1": [case(when=note % "a"), case(when=hold)]}, {"index.html": "<p>"})
    arguments = ["run", project, "--output", tmp_path / "out", "--workers", 1, "--offline", "--runner-timeout", 200]
    arguments += ["--confine", "off", "--no-coverage"]  # the steps leave notes outside their workspace

    with tempfile.TemporaryDirectory() as scratch:
        first = subprocess.Popen(command("e2eval", *arguments, "--quiet"), env=os.environ | {"TMPDIR": scratch})
        wait_for(lambda: runs.exists() and runs.read_text() == "ab")
        assert "Another run" in run_forked("e2eval", *arguments, "--resume").stderr
        family = psutil.Process(first.pid).children(recursive=True)
        first.send_signal(stop)
        assert first.wait() == exit_code
        go_on.touch()
        wait_for(lambda: not any(map(is_alive, family)))
        assert list(Path(scratch).iterdir()) == []

    if stop == signal.SIGINT:
        assert [test.complete for test in load_evaluation(tmp_path / "out").tests] == [True, False]
    assert "Add --resume" in run_forked("e2eval", *arguments).stderr
    assert run_forked("e2eval", *arguments, "--resume").returncode == 0
    assert runs.read_text() == "abb"
    assert [test.runtime.status for test in load_evaluation(tmp_path / "out").tests] == ["pass", "pass"]

    assert run_forked("e2eval", *arguments, "--resume").returncode == 0
    assert json.loads((tmp_path / "out/run_manifest.json").read_text())["jobs_run"] == 0


def test_a_broken_browser_exits_3_and_blames_no_test(tmp_path):
    project = write_project(tmp_path / "p", {"1": [case(then="assert d")]}, {"index.html": "<p>"})
    done = run_forked("e2eval", "run", project, "--judge", "none", "--chrome", "false", "--output", tmp_path / "out")
    [test] = load_evaluation(tmp_path / "out").tests

    assert done.returncode == 3
    assert "Chrome would not start" in done.stdout
    assert (test.runtime_trace.failure_attribution.origin, test.hard_gates) == ("environment_issue", ())
