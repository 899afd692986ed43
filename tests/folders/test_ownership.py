"""Only what e2eval wrote, and nobody changed or gave as input, is ever replaced."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from e2eval import load_evaluation
from e2eval.errors import CannotWriteError
from e2eval.run.folder import owned
from tests.folders.commands import RUN, contents, e2eval, refusal, succeeds
from tests.support import case, write_files

RELEASE = Path(__file__).parents[1] / "stored/3de6e10"
STUDY = "study a=shop b=shop --mode basic --quiet --output out"
SWEEP = "sweep sweep.toml --quiet --output out"
DEMO = "demo --mode basic --limit 1 --quiet --output out"
GRADE = "grade apps --e2edev-root shop --max-time 0 --quiet --output out"
MERGE = "merge one two --output out"
PREPARE = "study prepare shop --output out"
EXPORT = "export one --output out/baseline.json"
COMPARE = "compare one one --markdown out/summary.md"
NAMES = (
    *("contracts.json", "run_manifest.json", "events.sqlite", "events.sqlite-wal", "summary.md", "baseline.json"),
    *("lcov.info", "recording.har", "study.json", "sweep.html", "strengthen.json", "a/tests.csv", "b/notes.txt"),
    *("grade.json", "apps/summary.md", ".applications/a/index.html"),
    *("projects/x/coverage.json", "projects/shop/coverage.json", "input/tea-shop/requirment_with_tests.json"),
    *(".a.draft", ".summary.md.1.draft", ".lock", ".progress.json", ".gitignore", ".shared/config.json"),
    *("artifacts/0123456789abcdef.png", "mirrors/0123456789abcdef/a.js", f"checkpoints/{'x' * 32}-1.json"),
    "shop/requirment_with_tests.json",
)


def make_shards():
    succeeds("run shop --mode basic --shard 1/2 --output one")
    succeeds("run shop --mode basic --shard 2/2 --output two")


@pytest.mark.parametrize(
    "command", [RUN, f"{RUN} --resume", "report out", STUDY, SWEEP, GRADE, DEMO, MERGE, PREPARE, EXPORT, COMPARE]
)
def test_whatever_a_folder_held_each_file_is_intact_or_was_ours(place, command):
    chance, out, ends = random.Random(command), place / "out", set()
    if "one" in command.split():
        make_shards()
    succeeds(RUN if command == "report out" else command)
    out.rename("used")
    for attempt in range(6):
        if attempt % 2:
            shutil.copytree("used", out)
        names = chance.sample(NAMES, chance.randint(1, 4))
        if attempt % 2:  # beside our log, that name is SQLite's
            names = [name for name in names if name != "events.sqlite-wal"]
        theirs = {name: f"Mine, {chance.random()}.".encode() for name in names}
        write_files(out, theirs)
        done = e2eval(command)
        ends.add(done.returncode)

        if "was damaged" in done.stderr:
            theirs["events.damaged-1.sqlite"] = theirs.pop("events.sqlite")
        assert {name: (out / name).read_bytes() for name in theirs} == theirs
        assert done.returncode == 0 or done.stderr.count("\n") == 1, done.stderr
        shutil.rmtree(out)
    assert ends <= {0, 2, 3}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (RUN, "contracts.json"),
        (RUN, "run_manifest.json"),
        (RUN, "events.sqlite"),
        (RUN, "projects/shop/project_summary.md"),
        (RUN, "checkpoints"),
        (STUDY, "study.json"),
        (DEMO, "input/tea-shop/requirment_with_tests.json"),
    ],
)
def test_a_file_in_the_way_is_named_before_any_work(place, command, name):
    write_files(place / "out", {name: "Mine."})
    assert f"out/{name}" in refusal(command)
    assert contents(place / "out") == {place / "out" / name: b"Mine."}


def test_files_that_are_not_in_the_way_outlast_fresh_runs(place):
    theirs = dict.fromkeys(("projects/x/coverage.json", ".a.draft", ".lock", "artifacts/0123456789abcdef.png"), "Mine.")
    write_files(place / "out", theirs)
    succeeds(RUN)
    succeeds(RUN)
    assert {name: (place / "out" / name).read_text() for name in theirs} == theirs
    assert len(list(place.glob("out/checkpoints/*"))) == 1


@pytest.mark.parametrize("flags", ["", "--resume"])
def test_another_programs_database_is_left_alone(place, flags):
    (place / "out").mkdir()
    with closing(sqlite3.connect("out/events.sqlite")) as database:
        database.execute("CREATE TABLE events (name TEXT)")
    before = contents(place / "out")
    assert "another program's" in refusal(f"{RUN} {flags}")
    assert contents(place / "out") == before


def test_a_table_of_tests_is_not_replaced_by_the_report_of_the_same_name(place):
    gherkin, code = (text.replace('"', '""') for text in case())
    heading = "id,req_id,test_id,fine_grained_reqs,excutable_test_test_case,excutable_test_step_code"
    write_files(place, {"out/tests.csv": f'{heading}\np,1,1,It works.,"{gherkin}","{code}"\n'.encode()})
    assert "out/tests.csv is an input" in refusal("run out/tests.csv --output out")


@pytest.mark.parametrize("has_ledger", [True, False])
def test_edited_contracts_are_kept_and_can_be_given_back(place, has_ledger):
    succeeds(RUN)
    if not has_ledger:
        shutil.rmtree("out/.e2eval")
    file = place / "out/contracts.json"
    content = json.loads(file.read_text())
    del content["contracts"]["shop::2"]
    file.write_text(json.dumps(content))

    assert "--contracts" in refusal(f"{RUN} --resume")
    succeeds(f"{RUN} --resume --contracts out")
    succeeds("report .", cwd=place / "out")
    assert file.read_text() == json.dumps(content)


def test_a_clash_that_comes_late_loses_neither_side(place):
    succeeds(RUN)
    (place / "out/summary.md").write_text("Mine.")
    (place / "out/evaluation.json").unlink()
    done = e2eval("report out")
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert (place / "out/summary.md").read_text() == "Mine."
    assert load_evaluation("out").complete

    (place / "out/summary.md").rename("mine.md")
    succeeds("report out")


def test_a_write_that_is_cut_short_leaves_only_files_that_are_known_as_ours(tmp_path, monkeypatch):
    folder, replace = owned(tmp_path), Path.replace
    folder.write([("a", "old"), ("b", "old")])

    def fail_at_b(draft, target):
        if target == tmp_path / "b":
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", fail_at_b)
        folder.write([("a", "new"), ("b", "new")])
    assert [(tmp_path / name).read_text() for name in "ab"] == ["new", "old"]

    folder.write([("a", "newer"), ("b", "newer")])
    (tmp_path / "a").write_text("mine")
    with pytest.raises(CannotWriteError, match="has changed"):
        folder.write([("a", "newest")], outdated=lambda _: True)
    assert contents(tmp_path) == {tmp_path / "a": b"mine"}


@pytest.mark.parametrize("command", [RUN, STUDY, SWEEP, DEMO, MERGE, PREPARE, GRADE])
def test_a_folder_in_use_is_refused_before_anything_is_written(place, command):
    if command == MERGE:
        make_shards()
    with owned(place / "out").in_use():
        assert "Another run is using out" in refusal(command)
    assert contents(place / "out") == {}


def test_a_run_of_the_users_own_is_not_replaced_by_a_part(place):
    succeeds(STUDY)
    succeeds("run shop --mode basic --output out/c")
    assert "out/c/events.sqlite" in refusal(STUDY.replace("b=", "c="))


def test_a_series_takes_the_contracts_of_one_of_its_parts(place):
    succeeds(SWEEP)
    file = place / "out/a/contracts.json"
    file.write_text(file.read_text() + "\n")
    edited = file.read_text()
    succeeds(f"{SWEEP} --contracts out/a")
    assert file.read_text() == edited


def test_init_leaves_a_link_that_leads_nowhere_a_link(tmp_path):
    project = shutil.copytree(RELEASE / "input/till", tmp_path / "till", ignore=shutil.ignore_patterns("e2eval.toml"))
    (project / "e2eval.toml").symlink_to(tmp_path / "settings.toml")
    succeeds("init", cwd=project)
    assert (project / "e2eval.toml").is_symlink()
    assert "exists already" in refusal("init", cwd=project)


def test_export_never_replaces_its_input(place):
    succeeds(RUN)
    assert "is an input" in refusal("export out/baseline.json --output out/baseline.json")


def test_a_study_of_the_release_goes_on_in_its_folder(tmp_path):
    stored = shutil.copytree(RELEASE, tmp_path / "stored")
    succeeds("study all=input/shop weaker=input/weaker --mode basic --output study", cwd=stored)
    assert (stored / "study/study.html").exists()
    assert load_evaluation(stored / "study/weaker").complete
