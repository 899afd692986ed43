from e2eval import evaluate, load_evaluation
from tests.forking import run_forked
from tests.support import case, write_project

PAGE = "<button id=add onclick='total.textContent = 5 + 7'>Add</button><p id=total>0</p>"


def test_merged_shards_give_a_single_runs_report(tmp_path):
    cases = {
        str(n): [case(when="el('add').click()", then=then)]
        for n, then in enumerate(["pass", "assert el('total').text == '12'"])
    }
    project = write_project(tmp_path / "shop", cases, {"index.html": PAGE})
    settings = {"offline": True, "coverage": False, "max_mutants": 2, "workers": 1}
    single = evaluate(project, output=tmp_path / "single", **settings)
    for number in (1, 2):
        evaluate(project, output=tmp_path / str(number), shard=f"{number}/2", **settings)
    evaluate(project, output=tmp_path / "other", shard="2/2", mode="basic")

    def merge(*shards):
        return run_forked("e2eval", "merge", *shards, "--output", "whole", cwd=tmp_path)

    assert "Shard 1/2 is missing" in merge("2").stderr
    assert "differ in their" in merge("1", "other").stderr
    assert "is no shard" in merge("1", "single").stderr
    assert merge("2", "1").returncode == 0
    whole = load_evaluation(tmp_path / "whole")
    assert (whole.complete, whole.projects, whole.mutation_results) == (True, single.projects, single.mutation_results)
    assert [(t.record_key, t.test_quality_score) for t in whole.tests] == [
        (t.record_key, t.test_quality_score) for t in single.tests
    ]
