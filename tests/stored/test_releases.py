"""What each release wrote still opens whole, and what it offered is still there."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from e2eval import load_evaluation
from e2eval.reports import wording
from e2eval.run.reading import read_from_log
from scoring.strengthening.patches import Strengthening
from scoring.studies.arms import Study
from scoring.studies.grades import Grade
from tests.forking import run_forked
from tests.stored.interface import interface
from tests.support import command

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/interface.json"))
FINISHED = ("full", "served", "tasks", "judged", "recorded", "grade/generated", "study/all", "study/weaker")
FEW_MUTANTS = ("--workers", 1, "--coverage-method", "cdp", "--mutation-operators", "arithmetic,numeric_literal")


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def e2eval(stored, *arguments):
    done = run_forked("e2eval", *arguments, cwd=stored)
    assert done.returncode == 0, done.stderr
    return done.stdout


def content(file):
    return json.loads(file.read_text())


def holds(now, then):
    """Whether every value of `then` is in `now`, which may have more fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def scores(evaluation):
    return [(test["record_key"], test["test_quality_score"], test["mutation_score"]) for test in evaluation["tests"]]


def test_every_released_command_flag_name_field_and_route_is_still_there(stored):
    assert set(content(stored / "interface.json")) - set(interface()) == set()


@pytest.mark.parametrize("run", FINISHED)
def test_a_finished_run_opens_with_the_results_that_it_had(stored, run):
    then, baseline = content(stored / run / "evaluation.json"), content(stored / run / "baseline.json")
    first = load_evaluation(stored / run).tests[0]
    assert holds(load_evaluation(stored / run).model_dump(mode="json"), then)

    assert "Finished" in e2eval(stored, "status", run)
    assert wording.score(first.test_quality_score) in e2eval(stored, "explain", run, first.record_key)
    assert holds(json.loads(e2eval(stored, "export", run)), baseline)
    e2eval(stored, "report", run)
    assert holds(content(stored / run / "evaluation.json"), then)
    assert holds(content(stored / run / "baseline.json"), baseline)
    assert first.record_key in (stored / run / "report.html").read_text()


@pytest.mark.parametrize("run", ["full", "served", "tasks", "judged"])
def test_a_log_alone_gives_the_scores_again(stored, run):
    (stored / "log").mkdir()
    shutil.copy(stored / run / "events.sqlite", stored / "log")
    e2eval(stored, "report", "log")
    assert scores(content(stored / "log/evaluation.json")) == scores(content(stored / run / "evaluation.json"))


def test_a_baseline_finds_its_own_run_unchanged(stored):
    comparison = json.loads(e2eval(stored, "compare", "baseline.json", "full", "--json", "--fail-on-regression"))
    assert {test["change"] for test in comparison["tests"]} == {"unchanged"}


def test_the_dashboard_shows_the_runs_their_fixes_and_the_labels(stored):
    with subprocess.Popen(command("e2eval", "serve", stored, "--port", 0), stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=server.stdout.readline().split()[-3], timeout=120) as client:
                listing, labels = client.get("/").text, client.get("/labels").json()
                pages = {run: client.get("/run", params={"name": run}).text for run in FINISHED}
        finally:
            server.terminate()

    assert holds(labels, content(stored / "labels.json"))
    for run, page in pages.items():
        assert run in listing
        assert all(wording.test_score(test) in page for test in load_evaluation(stored / run).tests)
    assert content(stored / "full/strengthen.json")["patches"][0]["changes"][0]["reason"] in pages["full"]


def test_an_unfinished_run_says_how_far_it_is_and_resumes(stored):
    assert "Baselines: 2 pass, 1 fail" in e2eval(stored, "status", "unfinished")
    e2eval(stored, "run", "input/shop", "--output", "unfinished", "--resume", *FEW_MUTANTS)

    now = load_evaluation(stored / "unfinished")
    assert now.complete
    assert [test.mutation_score for test in now.tests] == [
        score for *_, score in scores(content(stored / "full/evaluation.json"))
    ]


def test_labels_and_contracts_are_read(stored):
    found = json.loads(e2eval(stored, "calibrate", "--golden", "labels.json", "--evaluation", "judged", "--json"))
    assert (found["compared"], found["matched"]) == (2, 1)

    e2eval(stored, "run", "input/shop", "--mode", "basic", "--contracts", "judged", "--output", "new")
    assert holds(content(stored / "new/contracts.json"), content(stored / "judged/contracts.json"))


def test_a_recording_still_answers(stored):
    only_baselines = ("--no-mutation", "--no-coverage", "--workers", 1)
    e2eval(stored, "run", "input/rates", "--har", "recorded/recording.har", "--output", "new", *only_baselines)
    assert load_evaluation(stored / "new").tests[0].runtime.status == "pass"


@pytest.mark.parametrize(
    ("file", "kind"),
    [("grade/grade.json", Grade), ("study/study.json", Study), ("strengthened/strengthen.json", Strengthening)],
)
def test_the_results_of_a_series_are_read_whole(stored, file, kind):
    assert holds(kind.model_validate_json((stored / file).read_bytes()).model_dump(mode="json"), content(stored / file))


def test_a_finished_run_keeps_the_findings_that_its_own_release_gave(stored):
    assert "the scenarios before it in its file" in e2eval(stored, "explain", "served", "another-tea")


def test_a_mutant_is_replayed(stored):
    shutil.rmtree(stored / "full/checkpoints")
    with closing(sqlite3.connect(stored / "full/events.sqlite")) as log, log:  # the inputs lie elsewhere now
        log.execute("UPDATE events SET event = replace(event, '\"/stored/', ?)", [f'"{stored}/'])
    mutant = next(found for found in load_evaluation(stored / "full").mutation_results["shop"] if found.kills)
    said = e2eval(stored, "replay", "full", "shop::1::1", "--headless", "--mutant", mutant.mutant_id)
    assert "killed" in said.lower()


def test_a_task_keeps_its_setup_code(stored):
    [test] = read_from_log(stored / "tasks", lambda state: state.current.inventory.tests)
    assert (test.runner, test.details["setup_code"]) == ("webtestpilot", (stored / "input/tasks/setup.py").read_text())
