"""`doctor` runs one test, and tells a fault of the set-up from a failure of the test's own."""

import pytest

from e2eval.project.one_test import finding_of
from scoring.model.runs import Run
from tests.forking import run_forked

FEATURE = "Feature: F\n  Scenario: One\n    Then all is well\n"
STEP = {"cause": "step", "message": "No such element", "step": {"type": "then", "text": "it shows", "line": 3}}
REQUEST = {"step": 0, "method": "GET", "url": "http://localhost:3001/", "kind": "Fetch"}
REFUSED = "net::ERR_CONNECTION_REFUSED"


def failed(request=None, outcome="fail", **failure):
    requests = [REQUEST | request] if request else []
    return {"outcome": outcome, "failure": STEP | failure, "trace": {"requests": requests}}


@pytest.mark.parametrize(
    ("report", "is_well", "words"),
    [
        (failed(), True, "a step of its own"),
        (failed({"status": 404}), True, "a step of its own"),
        (failed(cause="hook", hook="after_scenario", assertion=True), True, "a step of its own"),
        (failed({"status": 500}), False, "with status 500"),
        (failed({"error": REFUSED}), False, "--api-command"),
        (failed({"error": REFUSED, "kind": "Document"}), False, "--app-url"),
        (failed(cause="hook", hook="before_all", message="[Errno 111] Connection refused"), False, "--app-url"),
        (failed(cause="loading"), False, "does not load"),
        (failed(outcome="env_error", cause="missing_package"), False, "--python"),
        (failed(outcome="env_error", cause="other_browser", message="Add --force-chrome."), False, "--force-chrome"),
        ({"outcome": "pass", "unwatched": "It opened no Chrome."}, False, "no mutant can reach it"),
        ({"outcome": "skipped"}, True, "--tests"),
    ],
)
def test_only_a_fault_of_the_set_up_fails(report, is_well, words):
    found = finding_of("f.feature:2", Run.model_validate({"engine": "fast", "seconds": 1, **report}), report)
    assert (found.is_well, found.is_a_warning, words in found.text) == (is_well, is_well, True), found.text


def test_a_crashing_hook_fails_with_the_servers_whole_log(project):
    hooks = "import os\ndef before_all(context):\n    os.environ['TOKEN']"
    folder = project({"features/f.feature": FEATURE, "features/environment.py": hooks})
    command = r"seq 100; printf '\033[31m  red\007\n'; python -m http.server {port} --bind 127.0.0.1"
    done = run_forked("e2eval", "doctor", "--offline", "--app-command", command, cwd=folder)

    assert done.returncode == 1
    assert "FAIL Test: features/f.feature:2: before_all: KeyError: 'TOKEN' (features/environment.py:3)" in done.stdout
    assert "| 1\n" in done.stdout and "| 100\n     |   red\n" in done.stdout
