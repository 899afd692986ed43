import json
import sqlite3
from contextlib import closing

import pytest

from e2eval import load_evaluation
from e2eval.run.reading import read_run
from tests.browsing import read_on_a_phone
from tests.forking import run_forked
from tests.judges.conftest import CHECK, agent_of
from tests.support import case, write_files, write_project

VARIANTS = """
input = "shop"
prices = "1,1,1"
llm_cache = false
[variants.rules]
[variants.model]
live = true
[variants.stern]
live = true
prompts = "stern"
"""


@pytest.fixture
def sweep(model, tmp_path):
    cases = [case(when="el('add').click()", then=CHECK, title=n) for n in range(2)]
    write_project(tmp_path / "shop", {"1": cases}, description="Adding a tea raises the total.")

    def run(*flags, variants=VARIANTS):
        write_files(tmp_path, {"sweep.toml": variants, "stern/oracle_critic.md": "Be stern."})
        return run_forked(
            "e2eval", "sweep", "sweep.toml", "--base-url", model.url, "--output", "out", *flags, cwd=tmp_path
        )

    return run


def events_in(folder):
    with closing(sqlite3.connect(folder / "events.sqlite")) as log:
        return log.execute("SELECT COUNT(*) FROM events WHERE key IS NOT NULL").fetchone()


def test_variants_share_one_budget_and_their_common_work(sweep, model, tmp_path):
    assert "stern (incomplete)" in sweep("--max-cost", 0.03).stdout
    assert 0 < json.loads((tmp_path / "out/sweep.json").read_text())["spent_usd"] <= 0.03

    assert sweep("--max-cost", 5).returncode == 0
    found = json.loads((tmp_path / "out/sweep.json").read_text())
    stern = [agent_of(request) for request in model.requests if "Be stern." in request["messages"][0]["content"]]
    assert (len(model.requests), stern) == (1 + 3 * 2 + 1 + 2, ["oracle_critic"] * 2)
    assert (found["complete"], found["spent_usd"]) == (True, pytest.approx(10 * 0.0041))
    assert [variant["reviews_usd"] for variant in found["variants"]] == pytest.approx([0, 7 * 0.0041, 7 * 0.0041])
    assert [load_evaluation(tmp_path / "out" / name).judge for name in ("rules", "model")] == ["rules", "model"]

    for part in (tmp_path / "out/model", tmp_path / "out/stern"):
        assert read_run(part).reported.run.model_dump() == load_evaluation(part).model_dump()
    assert events_in(tmp_path / "out/model") == events_in(tmp_path / "out/stern")  # so neither holds the other's

    variants, judged = read_on_a_phone(tmp_path / "out/sweep.html", tmp_path / "out/model/report.html")
    assert "3 variants" in variants
    assert "Judged by gpt" in judged


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ("max_cost = 1", "whole sweep"),
        ("judg = 'none'", "Did you mean judge"),
        ("[variants.'../x']", "folder"),
        ("projects = 'none'", "none"),
        ("[variants.lost]\nlive = true\nprompts = 'lost'", "no such folder"),
    ],
)
def test_a_mistake_in_the_last_variant_stops_the_first(sweep, model, tmp_path, mistake, said):
    done = sweep(variants=VARIANTS + mistake)
    assert (done.returncode, said in done.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_a_run_and_a_series_keep_out_of_each_others_folders(tmp_path):
    write_project(tmp_path / "shop", {"1": [case()]})
    write_files(tmp_path, {"sweep.toml": "input = 'shop'\n[variants.rules]"})
    run, sweep = ("run", "shop"), ("sweep", "sweep.toml")
    for command, output in ((run, "one"), (sweep, "many")):
        assert run_forked("e2eval", *command, "--output", output, cwd=tmp_path).returncode == 0
    before = set(tmp_path.rglob("*"))

    study, grade = ("study", "a=shop", "b=shop", "--mode", "basic"), ("grade", "shop", "--e2edev-root", "shop")
    for command, output in ((run, "many"), (sweep, "one"), (study, "one"), (grade, "one")):
        done = run_forked("e2eval", *command, "--output", output, cwd=tmp_path)
        assert (done.returncode, done.stderr.count("\n"), f"{output} holds a" in done.stderr) == (2, 1, True)
    assert set(tmp_path.rglob("*")) == before
