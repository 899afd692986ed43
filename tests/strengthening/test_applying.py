"""`--apply` changes all files or none, and the next command finishes one that was cut short."""

import os

import pytest

from e2eval.errors import InputError
from e2eval.files import journal
from e2eval.files.journal import JOURNAL, change_files, finish_changing
from tests.folders.commands import succeeds
from tests.support import write_files

OLD = {"features/a.feature": "Feature: A\n  Scenario: Old\n    Given x\n", "features/steps/steps.py": "old = 1\n"}


def killed_after(count, folder):
    """Returns the new contents, of which a process has written so many before it died."""
    write_files(folder, OLD)
    contents = {
        folder / name: text.replace("ld", "ne").encode() + b"# \xff\n" * name.endswith("y")
        for name, text in OLD.items()
    }
    if (child := os.fork()) == 0:
        left = iter(range(count))
        replace = journal.replace_content
        journal.replace_content = lambda *given: os._exit(9) if next(left, None) is None else replace(*given)
        change_files(folder, contents, cure="")
        os._exit(0)
    os.waitpid(child, 0)
    return contents


@pytest.mark.parametrize("count", [0, 1])
def test_the_next_run_finishes_it(tmp_path, count):
    contents = killed_after(count, tmp_path)
    assert sum(file.read_bytes() == content for file, content in contents.items()) == count
    succeeds("run features --mode basic --quiet", cwd=tmp_path)
    assert all(file.read_bytes() == content for file, content in contents.items())
    assert not (tmp_path / JOURNAL).exists()


def test_an_edit_since_is_kept(tmp_path):
    killed_after(1, tmp_path)
    (tmp_path / "features/steps/steps.py").write_text("mine = 1\n")
    with pytest.raises(InputError, match=r"steps\.py has changed since"):
        finish_changing(tmp_path)
    assert (tmp_path / "features/steps/steps.py").read_text() == "mine = 1\n"


def test_a_file_that_cannot_be_written_leaves_all_as_they_were(tmp_path, monkeypatch):
    write_files(tmp_path, OLD)
    replace = journal.replace_content

    def refusing(file, content):
        if file.suffix == ".py":
            raise PermissionError(13, "Permission denied")
        replace(file, content)

    monkeypatch.setattr(journal, "replace_content", refusing)
    with pytest.raises(InputError, match="Nothing was changed"):
        change_files(tmp_path, {tmp_path / name: b"new" for name in OLD}, cure="")
    assert {name: (tmp_path / name).read_text() for name in OLD} == OLD
    assert not (tmp_path / JOURNAL).exists()


def test_a_failure_to_finish_keeps_the_journal(tmp_path, monkeypatch):
    contents = killed_after(1, tmp_path)
    with monkeypatch.context() as broken:
        broken.setattr(journal, "replace_content", lambda file, _: (file / "no file").read_bytes())
        with pytest.raises(InputError, match="run the command again"):
            finish_changing(tmp_path)
    assert finish_changing(tmp_path) == list(contents)
