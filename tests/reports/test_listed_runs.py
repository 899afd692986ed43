"""The dashboard's list of runs, without a browser."""

import json

import pytest

from e2eval import evaluate
from e2eval.dashboard.runs import listed_runs, trends
from e2eval.reports.page import render_page
from tests.support import case, write_project


def basic_run(output, then="assert el('total').text == '12'", **settings):
    project = write_project(output.with_name(f".{output.name}") / "shop", {"1": [case(then=then)]})
    evaluate(project, output=output, **{"mode": "basic", "judge": "rules"} | settings)
    return output


def replace_in_log(folder, old, new):
    log = folder / "events.sqlite"
    assert old in log.read_bytes()
    log.write_bytes(log.read_bytes().replace(old, new))


def shown(runs):
    return render_page("live", served=True, runs=runs, trends=trends(runs))


@pytest.mark.parametrize("damage", [lambda log: b"no log" * 99, lambda log: log[: len(log) // 2], lambda log: b""])
def test_a_run_whose_log_is_damaged_shows_no_figures(tmp_path, damage):
    log = basic_run(tmp_path / "one") / "events.sqlite"
    [sound] = listed_runs(tmp_path)
    log.write_bytes(damage(log.read_bytes()))
    [damaged] = listed_runs(tmp_path)

    assert sound.results.complete
    assert (damaged.results.overview, damaged.started_at) == (None, sound.started_at)
    assert sound.problem is None
    assert "--resume" in shown([damaged])


@pytest.mark.parametrize("damaged_name", [b'"sever\xffty"', b'"severxty"'])
def test_damage_inside_one_answer_is_found(tmp_path, damaged_name):
    replace_in_log(basic_run(tmp_path / "one"), b'"severity"', damaged_name)
    [run] = listed_runs(tmp_path)
    assert run.problem.is_damage
    assert ">damaged<" in shown([run])


def test_the_totals_of_an_earlier_start_are_not_shown(tmp_path):
    folder = basic_run(tmp_path / "one")
    earlier = {name: (folder / name).read_bytes() for name in ("run_manifest.json", "baseline.json")}
    basic_run(folder, then="pass")
    for name, content in earlier.items():  # so they are after a stop before the reports
        (folder / name).write_bytes(content)
    [run] = listed_runs(tmp_path)
    assert (run.results.complete, run.results.overview) == (False, None)


def test_a_trend_has_only_runs_that_are_alike(tmp_path, base):
    basic_run(tmp_path / "one")
    basic_run(tmp_path / "unjudged", judge="none")
    basic_run(tmp_path / "two")
    runs = listed_runs(tmp_path) + listed_runs(base)
    assert [[run.name for run in alike] for alike in trends(runs).values()] == [["one", "two"]]


@pytest.mark.parametrize("is_of_an_earlier_release", [False, True])
def test_a_single_run_has_its_name_and_shows_its_failed_gate(tmp_path, is_of_an_earlier_release):
    folder = basic_run(tmp_path / "one", then="pass", fail_under=99)
    if is_of_an_earlier_release:
        manifest = json.loads((folder / "run_manifest.json").read_text())
        del manifest["gate_failures"]
        (folder / "run_manifest.json").write_text(json.dumps(manifest))
    [run] = listed_runs(folder)
    assert run.name == "one"
    assert ">gate failed<" in shown([run])
