"""The dashboard's list of runs, without a browser."""

import pytest

from e2eval import evaluate
from e2eval.dashboard.runs import listed_runs
from e2eval.reports.page import render_page
from tests.support import case, write_project


@pytest.mark.parametrize("damage", [lambda log: b"no log" * 99, lambda log: log[: len(log) // 2], lambda log: b""])
def test_a_run_whose_log_is_damaged_shows_no_figures(tmp_path, damage):
    evaluate(write_project(tmp_path / "shop", {"1": [case()]}), output=tmp_path / "runs/one")
    [sound] = listed_runs(tmp_path / "runs")
    log = tmp_path / "runs/one/events.sqlite"
    log.write_bytes(damage(log.read_bytes()))
    [damaged] = listed_runs(tmp_path / "runs")

    assert sound.overview.complete
    assert (damaged.overview, damaged.started_at) == (None, sound.started_at)
    assert sound.problem is None
    assert "--resume" in render_page("live", served=True, runs=[damaged])
