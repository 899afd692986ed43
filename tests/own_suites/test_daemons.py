"""A server that leaves its process group is ended all the same, where no confinement does that for us."""

import signal
import subprocess
import time

import psutil
import pytest

from tests.support import command, feature

DAEMON = """
    import http.server, os, sys

    if os.fork():
        sys.exit()
    os.setsid()
    if os.fork():
        sys.exit()
    with open(sys.argv[2], "a") as started:
        print(os.getpid(), file=started)
    http.server.test(port=int(sys.argv[1]), bind="127.0.0.1")
"""
STEPS = """
    import os, pathlib, subprocess, time

    @given("a helper in a session of its own")
    def helper(context):
        with open(os.environ["STARTED"], "a") as started:
            print(subprocess.Popen(["sleep", "600"], start_new_session=True).pid, file=started)

    @then("it waits")
    def waits(context):
        pathlib.Path(os.environ["STARTED"]).with_name("waiting").touch()
        time.sleep(600)
"""
FILES = {"daemon.py": DAEMON, "features/environment.py": "", "features/steps/more.py": STEPS}


def still_running(started):
    found = []
    for pid in map(int, started.read_text().split()):
        try:
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(pid)
        except psutil.NoSuchProcess:
            pass
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_each_test_gets_a_new_daemon_and_none_is_left(scored, tmp_path):
    started, scenario = tmp_path / "started", "  Scenario: {}\n    Given a helper in a session of its own\n"
    _, tests = scored(
        FILES | {"features/f.feature": "Feature: F\n" + scenario.format("A") + scenario.format("B")},
        app_command=f"python daemon.py {{port}} {started}",
        env=[f"STARTED={started}"],
        confine="off",
    )
    assert [test.runtime.status for test in tests.values()] == ["pass", "pass"]
    assert len(started.read_text().split()) >= 4
    wait_until(lambda: not still_running(started))


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_none_either(project, tmp_path, interruption):
    started = tmp_path / "started"
    folder = project(FILES | {"features/f.feature": feature("Given a helper in a session of its own\nThen it waits")})
    flags = ["--app-command", f"python daemon.py {{port}} {started}", "--env", f"STARTED={started}", "--offline"]
    flags += ["--confine", "off", "--engine", "plain", "--runner-timeout", "600", "--output", tmp_path / "out"]
    with subprocess.Popen(command("e2eval", "run", folder, *flags), stdout=subprocess.DEVNULL) as run:
        try:
            wait_until((tmp_path / "waiting").exists)
            assert len(still_running(started)) == 2
        finally:
            run.send_signal(interruption)
    wait_until(lambda: not still_running(started))
