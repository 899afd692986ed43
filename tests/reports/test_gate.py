"""`compare`, `export` and the GitHub Action, on real runs. E2EVAL_TEST_ROUNDS sets the number of reruns."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests.forking import run_forked
from tests.reports.conftest import SCRIPT, run_shop

ROUNDS = int(os.environ.get("E2EVAL_TEST_ROUNDS", "0"))
CHECKOUT = Path(__file__).parents[2]


def gate(*arguments):
    return run_forked("e2eval", "compare", *arguments, "--fail-on-regression")


def test_reruns_and_a_harmless_edit_pass(base, tmp_path):
    run_forked("e2eval", "export", base, "--output", tmp_path / "baseline.json")
    for number, script in enumerate([*[SCRIPT] * ROUNDS, f"// A comment.\nconst spare = 2 * 3;\n{SCRIPT}"]):
        done = gate(tmp_path / "baseline.json", run_shop(tmp_path, str(number), script=script))
        assert (done.returncode, "Tests: 3 unchanged." in done.stdout) == (0, True)


def test_a_lost_assertion_fails_unless_it_is_waived(base, weakened, tmp_path):
    done = gate(base, weakened)
    assert (done.returncode, done.stderr) == (1, "Gate failed: shop::1::1 regressed.\n")
    assert "faults that it caught, such as app.js:2" in done.stdout
    assert json.loads(gate(weakened / "evaluation.json", base, "--json").stdout)["tests"][0]["change"] == "improved"
    assert run_forked("e2eval", "compare", base, weakened).returncode == 0
    assert gate(base, weakened, "--significant-only").returncode == 0  # three mutants are too few

    (tmp_path / "w.toml").write_text("[[waive]]\nfinding = 'catches_less'\nreason = 'Moved elsewhere.'")
    assert gate(base, weakened, "--config", tmp_path / "w.toml").returncode == 0


def test_an_incomplete_run_neither_passes_nor_makes_a_baseline(base, tmp_path):
    cut = run_shop(tmp_path, "cut", max_time=0)
    assert "incomplete" in gate(base, cut).stderr
    assert run_forked("e2eval", "export", cut).returncode == 2


def test_a_file_that_is_no_baseline_is_refused(base, tmp_path):
    for content, said in [("[", "e2eval export"), ('{"version": 99}', "Upgrade"), ("{}", "format")]:
        (tmp_path / "b.json").write_text(content)
        done = gate(tmp_path / "b.json", base)
        assert (done.returncode, said in done.stderr, done.stderr.count("\n")) == (2, True, 1)


def test_a_foreign_file_is_never_overwritten(base, tmp_path):
    (tmp_path / "notes").write_text("Mine.")
    for command in (("export", base, "--output"), ("compare", base, base, "--markdown")):
        codes = [run_forked("e2eval", *command, tmp_path / name).returncode for name in ("notes", *command[:1] * 2)]
        assert (codes, (tmp_path / "notes").read_text()) == ([2, 0, 0], "Mine.")


def test_a_comparison_with_notes_in_it_or_a_summary_is_never_overwritten(base, tmp_path):
    run_forked("e2eval", "compare", base, base, "--markdown", tmp_path / "noted.md")
    (tmp_path / "noted.md").write_text((tmp_path / "noted.md").read_text() + "Mine.")
    (tmp_path / "summary.md").write_text((base / "summary.md").read_text() + "Mine.")
    for file in (tmp_path / "noted.md", tmp_path / "summary.md"):
        assert run_forked("e2eval", "compare", base, base, "--markdown", file).returncode == 2
        assert file.read_text().endswith("Mine.")


def test_the_action_stops_a_weaker_suite_and_writes_the_summary(base, weakened, tmp_path):
    """All but its installing and uploading."""
    action = yaml.safe_load((CHECKOUT / "action.yml").read_text())
    step = action["runs"]["steps"][1]
    (tmp_path / "e2eval").symlink_to(sys.prefix)
    inputs = {name: found["default"] for name, found in action["inputs"].items()}
    inputs |= {"path": weakened.parent / ".weakened/shop", "baseline": base / "baseline.json"}
    inputs["arguments"] = "--offline --quiet\n--mode basic"
    variables = {name: str(inputs[value.split()[1].removeprefix("inputs.")]) for name, value in step["env"].items()}
    variables |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(CHECKOUT), "GITHUB_STEP_SUMMARY": "job.md"}

    assert subprocess.run(["bash", "-e", "-c", step["run"]], cwd=tmp_path, env=os.environ | variables).returncode == 1
    summary = (tmp_path / "job.md").read_text(encoding="utf-8")
    assert "**regressed** shop::1::1" in summary and "## Fix first" in summary
