"""The commands as a user types them, without a browser."""

import json
import os
import subprocess
import sys

import pytest

from e2eval import InputError, evaluate, load_evaluation
from e2eval.settings.flags import MAIN_OPTIONS
from tests.forking import run_forked
from tests.support import case, command, run_command, write_project


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "shop", {"1": [case(then="assert el('a')"), case(then="(")]}, {"index.html": "<p>"})


def test_basic_mode_writes_the_files_and_shows_progress_as_json(project, tmp_path):
    done = run_command("e2eval", "run", project, "--mode", "basic", "--judge", "none", "--max-tests", "2", cwd=tmp_path)
    folder = tmp_path / "reports/latest"
    report = load_evaluation(folder)

    assert done.returncode == 0
    assert json.loads(done.stderr.splitlines()[-1])["analysis"] == {"finished": 2, "known": 2}
    assert "1 unknown, 1 critical" in done.stdout
    assert {file.name for file in folder.glob("[!.]*")} >= {
        *("summary.md", "evaluation.json", "config.json", "inventory.json", "run_manifest.json"),
        *("checkpoints", "projects", "events.sqlite"),
    }
    assert [(test.test_quality_score, test.hard_gates) for test in report.tests] == [
        (None, ()),
        (None, ("step_code_not_parseable",)),
    ]


def test_the_original_command_keeps_its_defaults(project, tmp_path):
    assert run_command("test-evaluator", "--e2edev-root", tmp_path, "--quiet", cwd=tmp_path).stdout == ""
    config = load_evaluation(tmp_path / "reports/latest").config
    assert (config["mode"], config["mutation"], config["max_mutants"]) == ("basic", False, 30)

    assert run_forked("test-evaluator", cwd=tmp_path).returncode == 0
    assert [folder.name for folder in (tmp_path / "reports/latest/projects").iterdir()] == ["tea-shop"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--workers", "none"], "--workers cannot be 'none'"),
        (["--no-such-flag"], "--no-such-flag"),
        (["--tests", "9"], "'9' matches nothing"),
        (["--chrome", "/no/chrome"], "no such program"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_writes_nothing(project, tmp_path, arguments, words):
    done = run_forked("e2eval", "run", project, *arguments, cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert words in done.stderr
    assert not (tmp_path / "reports").exists()


def test_a_folder_with_the_users_own_files_is_refused(project, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        evaluate(project, mode="basic", output=tmp_path)
    assert (tmp_path / "config.json").read_text() == "mine"


def test_a_closed_stderr_does_not_end_the_run(project, tmp_path):
    process = subprocess.Popen(
        command("e2eval", "run", project, "--mode", "basic"), stderr=subprocess.PIPE, cwd=tmp_path
    )
    process.stderr.close()
    process.wait()
    assert load_evaluation(tmp_path / "reports/latest").complete


def test_the_module_form_gives_help_whose_first_screen_has_the_main_options():
    asking = [sys.executable, "-m", "e2eval", "run", "--help"]
    done = subprocess.run(asking, capture_output=True, text=True, env=os.environ | {"COLUMNS": "80"}, check=True)
    first_screen = "\n".join(done.stdout.splitlines()[:24])
    assert [name for name in MAIN_OPTIONS if f"--{name.replace('_', '-')} " not in first_screen] == []


def test_the_module_form_with_flags_alone_is_the_original_command(project, tmp_path):
    flags = ["--mode", "basic", "--input", project, "--offline", "--output", tmp_path / "out"]
    subprocess.run([sys.executable, "-m", "e2eval", *flags], capture_output=True, check=True)
    assert load_evaluation(tmp_path / "out").judge == "none"
    for file in ("summary.md", "projects/shop/project_summary.md"):
        text = (tmp_path / "out" / file).read_text()
        assert "| Score | Basic Evidence |" in text and "| N/A | 10% |" in text


def test_users_text_stays_text(tmp_path):
    title = "<script>x</script> | [a](b) *c* [bold]d \x1b[31m"
    gherkin, code = case(title=title)
    row = {"id": "../up", "req_id": 1, "test_id": 1, "fine_grained_reqs": ""}
    row |= {"excutable_test_test_case": gherkin, "excutable_test_step_code": code}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    done = run_forked("e2eval", "run", "a.jsonl", "--output", "out", cwd=tmp_path)

    assert "[bold]d" in done.stdout
    assert "\x1b" not in done.stdout
    assert r"\<script\>x\</script\> \| \[a\](b) \*c\*" in (tmp_path / "out/summary.md").read_text()
    assert len(list(tmp_path.glob("out/projects/*/project_summary.md"))) == 1


def test_the_api_returns_what_it_stores(project, tmp_path):
    report = evaluate(project, mode="basic", output=tmp_path / "out")
    assert report == load_evaluation(tmp_path / "out/evaluation.json")

    (tmp_path / "later.json").write_text(report.model_copy(update={"schema_version": 99}).model_dump_json())
    with pytest.raises(InputError, match="Upgrade"):
        load_evaluation(tmp_path / "later.json")
