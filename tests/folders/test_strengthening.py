"""`strengthen` in folders that are in use, copied, moved or shared with the user."""

import json
import shutil
from pathlib import Path

import pytest

from e2eval.run.folder import owned
from tests.folders.commands import contents, refusal, succeeds

RELEASE = Path(__file__).parents[1] / "stored/3de6e10"
FLAGS = "--workers 1 --no-coverage --mutation-operators arithmetic --quiet"
RUN = f"run shop --tests shop::1::2 {FLAGS}"
STRENGTHEN = "strengthen reports/latest --quiet"
TESTS = "shop/requirment_with_tests.json"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    shutil.copytree(RELEASE / "input/shop", folder / "shop")
    succeeds(RUN, cwd=folder)
    succeeds(STRENGTHEN, cwd=folder)
    return folder


def test_a_second_strengthening_is_refused_before_it_resets_the_copy(original):
    before = contents(original)
    with owned(original / "reports/strengthened").in_use():
        assert "Another run" in refusal(STRENGTHEN, cwd=original)
    assert contents(original) == before


@pytest.mark.parametrize("has_ledger", [True, False])
def test_apply_in_a_copy_never_patches_the_original(original, tmp_path, has_ledger):
    left_out = shutil.ignore_patterns(*([] if has_ledger else [".e2eval"]))
    copy, before = shutil.copytree(original, tmp_path / "copy", ignore=left_out), contents(original)

    said = refusal(f"{STRENGTHEN} --apply", cwd=copy)
    assert str(original / "shop") in said
    assert str(copy / "shop") in said
    succeeds(f"{RUN} --resume", cwd=copy)
    assert json.loads((copy / "reports/latest/run_manifest.json").read_text())["jobs_run"] == 0
    succeeds(f"{STRENGTHEN} --apply", cwd=copy)
    assert (copy / TESTS).read_bytes() != before[original / TESTS]
    assert contents(original) == before


def test_a_moved_behave_project_is_named_in_both_places(tmp_path):
    first = shutil.copytree(RELEASE / "input/till", tmp_path / "till")
    succeeds(f"run . {FLAGS} --limit 1", cwd=first)
    moved = first.rename(tmp_path / "moved")
    assert f"made for {first}, but now lies with {moved}." in refusal(STRENGTHEN, cwd=moved)

    succeeds(f"run . {FLAGS} --limit 1 --resume", cwd=moved)
    succeeds(STRENGTHEN, cwd=moved)


def test_what_the_user_adds_to_the_copy_or_edits_there_stays(original, tmp_path):
    shutil.copytree(original / "reports/strengthened", tmp_path / "out")
    (tmp_path / "out/notes.txt").write_text("Mine.")
    succeeds(f"{STRENGTHEN} --output {tmp_path / 'out'}", cwd=original)
    assert (tmp_path / "out/notes.txt").read_text() == "Mine."

    (tmp_path / "out" / TESTS).write_text("Mine.")
    assert "has changed since" in refusal(f"{STRENGTHEN} --output {tmp_path / 'out'}", cwd=original)
    assert (tmp_path / "out" / TESTS).read_text() == "Mine."


def test_a_strengthening_of_the_release_goes_on_in_its_folder(original, tmp_path):
    shutil.copytree(RELEASE / "strengthened", tmp_path / "out")
    succeeds(f"{STRENGTHEN} --output {tmp_path / 'out'}", cwd=original)
    assert json.loads((tmp_path / "out/strengthen.json").read_text())["complete"]
