"""What step code cannot do, and what happens when it breaks its worker."""

from pathlib import Path

import pytest

from e2eval import InputError, load_evaluation
from tests.forking import run_forked
from tests.support import case, write_project

PAGE = {"index.html": "<p>"}


def test_confined_step_code_sees_and_writes_only_its_own(evaluated, tmp_path, monkeypatch, server):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/secret").write_text("!")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))  # so that all of it would be readable, were nothing hidden
    then = f"""
        import os, socket, sys
        from pathlib import Path
        root = Path({str(tmp_path)!r})
        assert (root / "p/source_projcet/index.html").exists()
        assert not (root / "home/secret").exists() and not (root / "out/events.sqlite").exists()
        for folder in (root, root / "home", root / "out", root / "p/source_projcet", sys.prefix, "/etc", "/"):
            assert not os.access(folder, os.W_OK), folder
        Path("mine").write_text("fine")
        assert socket.socket().connect_ex(("127.0.0.1", {server.server_port})) != 0
    """
    [test] = evaluated(PAGE, case(then=then), confine="on").tests
    assert test.runtime.failure is None


def test_without_bubblewrap_auto_says_so_and_on_refuses(evaluated, monkeypatch):
    monkeypatch.setattr("sandbox.machine.confinement.shutil", type("NoPrograms", (), {"which": lambda _: None}))
    assert "unconfined" in evaluated(PAGE, case()).runtime_warnings[0]
    with pytest.raises(InputError, match="apt-get install bubblewrap"):
        evaluated(PAGE, case(), confine="on")


def test_memory_and_output_are_capped_and_blame_nobody(evaluated):
    grows = case(when="import select\nheld = b'x' * 900_000_000\nselect.select([], [], [], 100)")
    writes = case(when="f = open('big', 'wb')\nf.seek(2**30)\nf.write(b'x')\nf.close()")
    prints = case(when="for _ in range(1000): print('x' * 1_000_000)")
    report = evaluated(PAGE, grows, writes, prints, max_test_memory=800)
    assert [test.runtime_trace.failure_attribution.signals[0] for test in report.tests] == [
        "memory_cap_reached",
        "stopped_by_confinement",
        "passed",
    ]


def test_a_job_that_keeps_killing_its_worker_is_set_aside_and_named(evaluated):
    report = evaluated(PAGE, case(when="import os\nos.kill(os.getppid(), 9)\nos._exit(1)"), case(), runtime_retries=1)
    assert [(test.origin, test.hard_gates) for test in report.tests] == [("evaluator_issue", ()), ("no_failure", ())]
    assert [text for text in report.runtime_warnings if "p::1::1" in text and "Set aside after 2 attempts" in text]


def test_a_hung_browser_is_replaced_and_no_timeout(evaluated, tmp_path):
    once = f"""
        import os, psutil
        if not os.path.exists({str(tmp_path / "hung")!r}):
            open({str(tmp_path / "hung")!r}, "w")
            for process in psutil.Process(os.getppid()).children(recursive=True):
                if "chrom" in process.name():
                    process.suspend()
        d.title
    """
    [test] = evaluated(PAGE, case(when=once), confine="off", runner_timeout=8).tests
    assert (test.runtime.status, test.runtime.engine) == ("pass", "fast")


def test_spent_time_budgets_start_no_more_work_and_the_log_alone_gives_the_report(tmp_path):
    files = {"index.html": "<script>document.title = 1 < 2</script>"}
    project, out = write_project(tmp_path / "p", {"1": [case(), case(title="Two")]}, files), tmp_path / "out"
    arguments = ["run", project, "--output", out, "--resume", "--workers", 1, "--no-coverage"]

    assert run_forked("e2eval", *arguments, "--runtime-budget", 0.001, "--mutation-budget", 0).returncode == 0
    cut = load_evaluation(out)
    assert (cut.complete, [bool(test.runtime) for test in cut.tests]) == (False, [True, False])
    assert set(cut.run_health.budgets_spent) == {"--runtime-budget", "--mutation-budget"}

    for file in (path for path in out.rglob("*") if path.is_file() and path.name != "events.sqlite"):
        file.unlink()
    Path(project).rename(tmp_path / "moved")
    assert run_forked("e2eval", "report", out).returncode == 0
    assert load_evaluation(out) == cut
