"""Commands as the tests of folders give them."""

from pathlib import Path

from tests.forking import run_forked

RUN = "run shop --mode basic --quiet --output out"


def e2eval(line, cwd=None):
    return run_forked("e2eval", *line.split(), cwd=cwd or Path.cwd())


def succeeds(line, cwd=None):
    done = e2eval(line, cwd)
    assert done.returncode == 0, done.stderr
    return done


def refusal(line, cwd=None):
    done = e2eval(line, cwd)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    return done.stderr


def contents(folder):
    """The files that a user sees, without the bookkeeping of e2eval and SQLite."""
    files = (file for file in folder.rglob("*") if file.is_file() and ".e2eval" not in file.parts)
    return {file: file.read_bytes() for file in files if not file.name.endswith(("-wal", "-shm"))}
