"""The small parts on which a worker's speed rests: its copy, its Python commands and the pool that lends it out."""

import shutil
import sys
import tempfile
from pathlib import Path

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bus.limits import Pool
from sandbox.system.copies import Copy
from sandbox.system.python_commands import python_command
from scoring.model.conversations import Conversation
from tests.support import write_files

PATHS = st.sampled_from(["a", "d", "d/b", "new"])
CHANGES = st.lists(st.tuples(PATHS, st.sampled_from(["file", "folder", "link", ""])), max_size=5)


def change(root, changes):
    for number, (name, kind) in enumerate(changes):
        path = root / name
        if path.parent.is_symlink() or not path.parent.is_dir():
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        if kind == "file":
            path.write_text("changed" * (number + 1))
        elif kind == "folder":
            write_files(path, {"inner": "made" * (number + 1)})
        elif kind == "link":
            path.symlink_to("nowhere" * (number + 1))


def contents_of(root):
    def content(path):
        return str(path.readlink()) if path.is_symlink() else path.is_dir() or path.read_text()

    return {str(path.relative_to(root)): content(path) for path in root.rglob("*")}


@given(by_the_server=CHANGES, by_a_test=CHANGES)
def test_a_copy_goes_back_to_any_contents_that_it_had(by_the_server, by_a_test):
    with tempfile.TemporaryDirectory() as name:
        source = write_files(Path(name, "source"), {"a": "1", "d/b": "2"})
        copy = Copy(str(source), Path(name))
        change(copy.path, by_the_server)
        when_ready, saved = contents_of(copy.path), copy.save("ready")
        change(copy.path, by_a_test)
        copy.restore(saved)
        assert contents_of(copy.path) == when_ready
        copy.restore(copy.original)
        assert contents_of(copy.path) == contents_of(source) == {"a": "1", "d": True, "d/b": "2"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python -m flask --app 'app:make()' run", (".", {}, ["-m", "flask", "--app", "app:make()", "run"])),
        ("cd api && PORT=1 python app.py", ("api", {"PORT": "1"}, ["app.py"])),
        ("flask run", (".", {}, [str(Path(sys.executable).with_name("flask")), "run"])),
        ("python -X dev app.py", None),
        ("python app.py --port $PORT", None),
        ("python migrate.py && python app.py", None),
        ("PYTHONPATH=src python app.py", None),
        ("sh serve.sh", None),
        ("python 'app.py", None),
    ],
)
def test_only_a_plain_command_of_this_python_is_forked(command, expected, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:/bin")
    found = python_command(command, Path())
    assert (found and (str(found.folder), found.variables, found.arguments)) == expected


@pytest.mark.parametrize(("run", "follows"), [("", True), ("ba", True), ("abc", True), ("ac", False), ("abcc", False)])
def test_a_conversation_follows_another_only_as_its_beginning(run, follows):
    assert Conversation(exchanges=tuple(run)).follows(Conversation(exchanges=tuple("abc"))) is follows


def test_a_pool_lends_as_many_as_are_allowed_just_then():
    allowed, lent = [1], []

    async def hold(pool, second):
        async with pool.borrow() as member:
            lent.append(member)
            if len(lent) == 2:
                second.set()
            await anyio.sleep_forever()

    async def main():
        pool = Pool([1, 2, 3], lambda: allowed[0])
        second = anyio.Event()
        async with anyio.create_task_group() as tasks:
            for _ in range(3):
                tasks.start_soon(hold, pool, second)
            await anyio.wait_all_tasks_blocked()
            assert lent == [3]
            allowed[0] = 2
            await second.wait()
            await anyio.wait_all_tasks_blocked()
            assert lent == [3, 2]
            tasks.cancel_scope.cancel()

    anyio.run(main)


def test_a_copy_follows_relative_links_and_leaves_out_dangling_ones(tmp_path):
    (tmp_path / "project/shared").mkdir(parents=True)
    (tmp_path / "project/shared/app.js").write_text("start()")
    (tmp_path / "project/public").symlink_to("shared")
    (tmp_path / "project/gone").symlink_to("nowhere")
    copy = Copy(str(tmp_path / "project"), tmp_path)
    assert (copy.path / "public/app.js").read_text() == "start()"
    assert sorted(path.name for path in copy.path.iterdir()) == ["public", "shared"]
