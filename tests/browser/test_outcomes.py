"""Outcomes and failures as data, alike on both engines."""

from pathlib import Path

import psutil
import pytest

from tests.support import case, feature, make_test, write_files

BOTH_ENGINES = pytest.mark.parametrize("engine", ["fast", "plain"])
KILL_CHROME = """
import psutil
port = d.caps["goog:chromeOptions"]["debuggerAddress"].rpartition(":")[2]
for process in psutil.Process().parent().children(recursive=True):
    if any(str(link.laddr.port) == port and link.status == "LISTEN" for link in process.net_connections()):
        process.kill()
        break
el("anything")
"""


@BOTH_ENGINES
def test_a_pass(run, engine):
    assert run("<p id=a>Hi", then="assert el('a').text == 'Hi'", engine=engine).outcome == "pass"


@BOTH_ENGINES
def test_a_failed_assertion(run, engine):
    result = run(then="assert False, 'wrong total'", engine=engine)
    failure = result.failure
    assert (result.outcome, result.error_type) == ("fail", "assertion_failure")
    assert (failure.step.type, failure.step.line, failure.message) == ("then", 5, "wrong total")


def test_a_missing_element(run):
    result = run(when="el('nothing')")
    assert (result.failure.exception, result.error_type) == ("NoSuchElementException", "selector_not_found")
    assert not result.failure.by_check


def test_a_nested_step_keeps_its_own_exception(run):
    gherkin, code = case(when="context.execute_steps('Then I check')", then="el('nothing')")
    failure = run(test=make_test(gherkin, code)).failure
    assert (failure.step.type, failure.exception) == ("when", "NoSuchElementException")


@pytest.mark.parametrize(
    ("when", "outcome", "cause"),
    [
        ("raise SystemExit(0)", "fail", "unfinished"),
        ("context.scenario.skip()", "skipped", "unfinished"),
        ("import os; os._exit(0)", "env_error", "runner"),
        ("import no_such_package", "env_error", "missing_package"),
        ("import selenium.no_such_module", "fail", "step"),
        ("time.sleep(500)", "timeout", "slept_too_long"),
        ("d.get('chrome://crash')", "env_error", "tab_crashed"),
    ],
)
def test_what_is_never_a_pass(run, when, outcome, cause):
    result = run(when=when)
    assert (result.outcome, result.cause) == (outcome, cause)
    assert run().outcome == "pass"


@BOTH_ENGINES
def test_a_dead_browser_is_no_failure_of_the_test(run, engine):
    assert run(when=KILL_CHROME, engine=engine).outage
    assert run().outcome == "pass"


def test_a_lost_worker_is_replaced_and_its_job_tried_again(start_worker, tmp_path):
    once = f"""
        import os, pathlib
        if not (mark := pathlib.Path({str(tmp_path / "tried")!r})).exists():
            mark.touch()
            os.kill(os.getppid(), 9)
            os._exit(0)
    """
    assert start_worker(retries=1)(when=once).outcome == "pass"
    assert (tmp_path / "tried").exists()


def test_a_crash_of_ours_comes_with_its_last_output(run):
    in_worker = run(when="import os, signal; os.kill(os.getppid(), signal.SIGSEGV); os._exit(0)").failure.message
    assert in_worker.startswith("The worker was lost")
    assert "signal 11" in in_worker
    assert 'loop.py", line' in in_worker

    in_job = run(when="import _e2eval_sandbox.worker.job as job; del job.JobRun._finish").failure.message
    assert "ended without a result" in in_job
    assert "AttributeError: 'JobRun' object has no attribute '_finish'" in in_job


def test_a_worker_that_cannot_start_says_why(start_worker, tmp_path, monkeypatch):
    (tmp_path / "behave.py").write_text("raise RuntimeError('half installed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "RuntimeError: half installed" in start_worker()().failure.message


def test_a_worker_never_asks_the_system_for_proxies_before_it_forks(start_worker, tmp_path, monkeypatch):
    like_macos = f"""
        import urllib.request

        def ask_the_system():
            open({str(tmp_path / "asked")!r}, "w").close()
            return {{}}

        urllib.request.getproxies = lambda: urllib.request.getproxies_environment() or ask_the_system()
    """
    monkeypatch.setenv("PYTHONPATH", str(write_files(tmp_path, {"sitecustomize.py": like_macos})))
    assert start_worker()(then="import sitecustomize; sitecustomize.ask_the_system").passed
    assert not (tmp_path / "asked").exists()


def test_code_that_does_not_load_or_bind(run):
    assert run(then="(").failure.exception == "SyntaxError"
    assert run(test=make_test(feature("Then nothing"), "")).cause == "undefined_step"


def test_a_hook_fails_apart_from_the_steps(run):
    hooks = {"features/environment.py": "def after_scenario(context, scenario): raise KeyError('log')"}
    failure = run(test=make_test(*case(), files=hooks)).failure
    assert (failure.cause, failure.hook, failure.step, failure.by_check) == ("hook", "after_scenario", None, True)


@pytest.mark.parametrize(
    ("hook", "teardown", "by_check"),
    [
        ("before_scenario", "assert 2 + 2 == 5", True),
        ("before_feature", "raise ValueError('an order is left')", True),
        ("before_all", "assert 2 + 2 == 5", True),
        ("before_scenario", "raise NoSuchElementException('no way out')", False),
    ],
)
def test_a_fixtures_teardown_fails_as_an_after_hook_does(run, hook, teardown, by_check):
    environment = f"""\
        from behave import fixture, use_fixture
        from selenium.common.exceptions import NoSuchElementException

        @fixture
        def ledger(context):
            yield
            {teardown}

        def {hook}(context, *_):
            use_fixture(ledger, context)
    """
    result = run(test=make_test(*case(), files={"features/environment.py": environment}))
    assert (result.outcome, result.cause, result.failure.hook) == ("fail", "hook", "cleanup")
    assert (str(result.failure.code), result.failure.by_check) == ("features/environment.py:7", by_check)


def test_a_cleanup_fails_the_test_unless_the_suite_says_otherwise(run):
    add = "context.add_cleanup(int, 'many')"
    assert run(when=add).failure.exception == "ValueError"
    lenient = {"features/environment.py": "def before_all(context): context.fail_on_cleanup_errors = False"}
    assert run(test=make_test(*case(when=add), files=lenient)).passed


def test_only_the_chosen_outline_row_runs(run):
    gherkin = "Feature: F\n Scenario Outline: O\n  Then it is <n>\n  Examples:\n  | n |\n  | 1 |\n  | 2 |\n"
    code = "@then('it is {n:d}')\ndef _(context, n): assert n == 2"
    assert [run(test=make_test(gherkin, code, line=line)).outcome for line in (6, 7)] == ["fail", "pass"]


@BOTH_ENGINES
def test_a_step_that_never_ends(start_worker, engine):
    test = make_test(feature("When it spins"), "@when('it spins')\ndef _(context):\n    while True: pass")
    result = start_worker(runner_timeout=2)(test=test, engine=engine)
    assert (result.outcome, result.cause) == ("timeout", "wall_clock")


@BOTH_ENGINES
def test_chrome_that_will_not_start(start_worker, engine):
    result = start_worker(chrome="false")(engine=engine)
    assert (result.outcome, result.outage) == ("env_error", True)
    assert result.failure.message.startswith("Chrome would not start")


def test_without_the_headless_shell(start_worker):
    run = start_worker(shell=False)
    for _ in range(2):
        assert run(then="assert js('localStorage.length') == 0; js('localStorage.a = 1')").failure is None


def test_both_engines_give_a_page_the_same_room_and_language(start_worker):
    run = start_worker(viewport="1000x800", locale="de-DE")
    look = """
        def size(): return js("[innerWidth, innerHeight]"), d.get_window_size()
        seen = [js("navigator.language"), js("screen.width"), size()]
        d.set_window_size(700, 600)
        WebDriverWait(d, 60).until(lambda _: js("innerWidth") == 700)
        assert False, repr([*seen, size()])
    """
    fast, plain = (run(then=look, engine=engine).failure.message for engine in ("fast", "plain"))
    assert fast == plain
    assert fast.startswith("['de-DE', 1000, ([1000, ")


def test_no_password_manager_prompt_takes_the_focus_on_either_engine(run):
    page = "<form action=next.html><input id=user><input id=secret type=password><button id=go>Go</button></form>"
    log_in = "el('user').send_keys('admin')\nel('secret').send_keys('password')\nel('go').click()\ntime.sleep(1)"
    then = "WebDriverWait(d, 100).until(lambda _: el('note')).send_keys('hi')\nassert js('note.value') == 'hi'"
    for engine in ("fast", "plain"):
        assert run(page, files={"next.html": "<input id=note>"}, when=log_in, then=then, engine=engine).passed


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_a_browser_that_no_hook_quits_leaves_no_process_or_folder(run, engine, tmp_path):
    note = f"import os\nopen({str(tmp_path / 'home')!r}, 'w').write(os.environ['TMPDIR'])\nwebdriver.Chrome()"
    gherkin, code = case(when=note)
    assert run(test=make_test(gherkin, code + "\ndef after_scenario(context, _): d.quit()"), engine=engine).passed
    home = (tmp_path / "home").read_text()
    users = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert not Path(home).exists()
    assert not [words for words in users if words and home in " ".join(words)]


def test_an_entry_page_in_a_subfolder(evaluated):
    report = evaluated({"site/index.html": "<p id=here>", "notes.html": ""}, case(then="el('here')"))
    assert report.tests[0].runtime.status == "pass"
