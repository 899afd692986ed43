import shutil

import pytest

from tests.support import case, write_project

SWEEP = "input = 'shop'\nmode = 'basic'\n[variants.a]\nseed = 1\n[variants.b]\nseed = 2\n"


@pytest.fixture
def place(tmp_path, monkeypatch):
    """The working folder, with a small project, a copy of it to grade, and a sweep of it."""
    cases = {"1": [case(then="assert el('a').text == 'a'")], "2": [case(title="Two")]}
    write_project(tmp_path / "shop", cases, {"index.html": "<p id=a>a</p>"}, "The page shows the letter a.")
    shutil.copytree(tmp_path / "shop", tmp_path / "apps/shop")
    (tmp_path / "sweep.toml").write_text(SWEEP)
    monkeypatch.chdir(tmp_path)
    return tmp_path
