"""Shards of an application that we start, each in a folder of its own, as on several machines."""

import shutil

import pytest

from e2eval import evaluate, load_evaluation
from e2eval.errors import InputError
from tests.forking import run_forked

SERVER = """
    import secrets
    from flask import Flask

    app = Flask(__name__)

    @app.get("/")
    def page():
        total = 5 + 7
        return f'''<input type=hidden value={secrets.token_hex(8)}><p id=total>{total}</p><p id=note>none</p>
            <button id=add onclick="note.textContent = 'added'">Add</button>'''
"""
FILES = {
    "app.py": SERVER,
    "features/a.feature": 'Feature: A\n  Scenario: total\n    Given the page\n    Then "total" shows "12"\n',
    "features/b.feature": 'Feature: B\n  Scenario: add\n    Given the page\n    When I click "add"\n',
}
SETTINGS = {"offline": True, "workers": 1, "judge": "none", "experiments": False, "project_name": "shop"}


def merged(tmp_path, *shards):
    ended = run_forked("e2eval", "merge", *shards, "--output", "whole", cwd=tmp_path)
    assert "Traceback" not in ended.stderr
    return load_evaluation(tmp_path / "whole")


def test_shards_whose_pages_hold_tokens_merge_to_a_whole_run(project, tmp_path):
    settings = SETTINGS | {"app_command": "python -m flask run --port {port}", "max_mutants": 2}
    here = project(FILES)
    elsewhere = shutil.copytree(here, tmp_path / "elsewhere" / "checkout")
    first = evaluate(elsewhere, output=tmp_path / "elsewhere" / "out", shard="1/2", **settings)
    second = evaluate(here, output=tmp_path / "2", shard="2/2", **settings)
    (tmp_path / "elsewhere" / "out").rename(tmp_path / "1")
    shutil.rmtree(tmp_path / "elsewhere")
    assert [test.test_id for test in first.tests] == ["total"]

    whole = merged(tmp_path, "2", "1")
    for shard in "12":
        shutil.rmtree(tmp_path / shard)

    assert whole.complete
    assert [(test.mutation.killed, test.mutation_score, test.coverage) for test in whole.tests] == [
        (test.mutation.killed, test.mutation_score, test.coverage) for test in (*first.tests, *second.tests)
    ]
    assert run_forked("e2eval", "report", "whole", cwd=tmp_path).returncode == 0
    assert "SF:shop/app.py" in (tmp_path / "whole/lcov.info").read_text()
    killed = next(mutant for mutant in whole.mutation_results["shop"] if mutant.kills)
    replayed = run_forked("e2eval", "replay", "whole", "total", "--mutant", killed.mutant_id, cwd=tmp_path)
    assert "killed" in replayed.stdout.lower(), replayed


@pytest.mark.usefixtures("no_trial_start")
def test_a_shard_finds_the_rows_of_hooks_and_a_dependence_on_another_shards_test(project, tmp_path):
    folder = project(
        {
            "features/environment.py": """
                def before_feature(context, feature):
                    if feature.name == "A":
                        feature.scenarios[0].examples[0].table.add_row(["tea"])
            """,
            "features/steps/usual.py": """
                from pathlib import Path
                from behave import step

                step("I store {item}")(lambda context, item: Path(item).touch())
                step("there is {item}")(lambda context, item: Path(item).stat() and None)
            """,
            "features/a.feature": "Feature: A\n Scenario Outline: store\n  Then I store <x>\n  Examples:\n   | x |\n",
            "features/b.feature": "Feature: B\n Scenario: needs\n  Then there is tea\n",
        }
    )
    settings = SETTINGS | {"mode": "full", "mutation": False, "coverage": False}
    shards = [evaluate(folder, output=tmp_path / number, shard=f"{number}/2", **settings) for number in "12"]

    (stores,), (needs,) = (shard.tests for shard in shards)
    assert needs.runtime.depends_on == (stores.record_key,)
    whole = merged(tmp_path, "1", "2")
    assert whole.complete
    assert [(t.record_key, t.runtime.depends_on) for t in whole.tests] == [
        (stores.record_key, ()),
        (needs.record_key, (stores.record_key,)),
    ]


def test_a_server_that_is_already_running_cannot_be_sharded(project, tmp_path):
    with pytest.raises(InputError, match="Give --app-command"):
        evaluate(project(FILES), output=tmp_path / "out", shard="1/2", app_url="http://127.0.0.1:8123", **SETTINGS)
