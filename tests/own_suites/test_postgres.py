"""Each worker has a real PostgreSQL database of its own, and mutated code reaches no other."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest

from e2eval import evaluate
from e2eval.errors import InputError
from e2eval.project.postgres import find_postgres
from e2eval.settings import Settings
from sandbox import probes
from sandbox.applications.project import list_project
from sandbox.worker.application import ApplicationError
from sandbox.worker.postgres.database import Database
from tests.support import feature, write_files

SEED = """
    create table lists (id serial primary key);
    create table notes (id serial primary key, list integer references lists);
    insert into lists default values;
    insert into notes (list) values (1);
"""
COUNTS_VISITS = """
    import os, psycopg
    from flask import Flask

    app = Flask(__name__)
    connection = psycopg.connect(os.environ["NOTES"], autocommit=True)

    @app.get("/")
    def visit():
        [number] = connection.execute("insert into notes (list) values (1) returning id").fetchone()
        return '<p id="twice">%d</p>' % (number * 2)

    @app.get("/ready")
    def ready():
        return ""
"""
SHOWS_FOUR = """
    import os

    @then("it shows four")
    def shows_four(context):
        assert context.driver.find_element("id", "twice").text == "4", os.environ["DATABASE_URL"]
"""


def test_each_run_gets_the_first_data_and_the_servers_code_is_mutated(scored, tmp_path):
    files = {
        "app.py": COUNTS_VISITS,
        "seed.sql": SEED,
        "features/visits.feature": feature("Given the page\nThen it shows four"),
        "features/steps/more.py": SHOWS_FOUR,
    }
    report, _ = scored(
        files,
        app_command="python -m flask --app app run --port {port}",
        app_ready="/ready",
        postgres="seed.sql",
        env=["NOTES=postgres://{database}"],
        mutation=True,
        mutation_operators=["arithmetic"],
    )
    [mutant] = [mutant for mutant in report.mutation_results["shop"] if mutant.original == "*"]
    assert mutant.status == "killed"
    stored = b"".join(file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())
    assert set(re.findall(rb"postgresql://postgres:([^@]*)@", stored)) == {b"***"}


def database_in(folder, first_data):
    """The folder stands for a worker's, and for its copy of the project."""
    write_files(folder, {"seed.sql": SEED})
    database = Database(find_postgres(Settings(postgres=first_data), folder, list_project(folder)), folder)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in database.cluster.variables.items():
            patch.setenv(name, value)
        database.make_first_data(folder)
    return database


@pytest.fixture(scope="module")
def shared_database():
    with tempfile.TemporaryDirectory() as folder:  # only root may enter pytest's own
        database = database_in(Path(folder), "seed.sql")
        yield database
        database.cluster.stop()


@pytest.fixture
def database(shared_database):
    shared_database.restart()
    return shared_database


def connect(database):
    return psycopg.connect(database.cluster.url, autocommit=True)


def test_a_restart_undoes_rows_tables_roles_and_databases(database):
    changes = ["delete from notes", "create table more ()", "create role ada", "create database other"]
    for _ in range(2):
        with connect(database) as connection:
            assert connection.execute("select id from notes").fetchall() == [(1,)]
            for change in changes:
                connection.execute(change)
        database.restart()


def test_a_server_that_stays_up_keeps_its_connection_and_gets_its_rows_back(database):
    with connect(database) as pooled:
        pooled.execute("insert into notes (list) values (1)")
        database.save_rows()
        for _ in range(2):
            assert pooled.execute("insert into notes (list) values (1) returning id").fetchall() == [(3,)]
            pooled.execute("delete from notes where id = 1")
            assert database.restore_rows()
            assert pooled.execute("select id from notes").fetchall() == [(1,), (2,)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select 1", "begin; delete from notes"),
        ("select 1", "alter table notes add words text"),
        ("create materialized view total as select count(*) from notes", "select 1"),
    ],
)
def test_rows_are_not_put_back_where_that_would_leave_something_behind(database, before, after):
    with connect(database) as pooled:
        pooled.execute(before)
        database.save_rows()
        pooled.execute(after)
        assert not database.restore_rows()


def test_a_command_that_fills_some_other_database_gets_the_cure():
    with tempfile.TemporaryDirectory() as folder, pytest.raises(ApplicationError, match="have it read DATABASE_URL"):
        database_in(Path(folder), "true")


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({"postgres": "missing.sql"}, "has no such file"),
        ({"postgres": "empty", "app_url": "http://localhost:8000"}, "Give --app-command"),
        ({"env": ["DB={database}"]}, "Add --postgres empty"),
    ],
)
def test_settings_that_cannot_work_get_the_cure(tmp_path, settings, cure):
    with pytest.raises(InputError, match=cure):
        find_postgres(Settings(**settings), tmp_path, list_project(tmp_path))


def test_a_password_is_refused_and_not_shown(tmp_path):
    with pytest.raises(InputError, match="with no password") as refusal:
        evaluate(tmp_path, offline=True, postgres="psql postgres://ada:secret@localhost")
    assert "secret" not in str(refusal.value)


# In the first two, no probe runs while the connection is open.
DELETES = {
    "psycopg": """
        import e2eval_probes, psycopg
        with psycopg.connect(URL) as connection:
            connection.execute("delete from notes" if e2eval_probes.ORDER["is_mutated"] else "select 1")
    """,
    "psycopg2, imported before the guard": """
        from psycopg2 import connect
        import e2eval_probes
        with connect(URL) as connection:
            connection.cursor().execute("delete from notes" if e2eval_probes.ORDER["is_mutated"] else "select 1")
    """,
    "connected before the guard": """
        import contextlib, psycopg
        connection = psycopg.connect(URL, autocommit=True)
        import e2eval_probes
        for request in range(2):
            with contextlib.suppress(OSError):
                connection.execute("delete from notes" if e2eval_probes.on(1) else "select 1")
    """,
}


@pytest.mark.parametrize("way", DELETES)
def test_the_guard_notes_a_database_outside_and_keeps_a_mutant_from_it(database, tmp_path, way):
    port = int(database.cluster.variables["PGPORT"])
    folder = tmp_path / "probes"
    shutil.copytree(Path(probes.__file__).parent, folder / "e2eval_probes")
    write_files(folder, {"server.py": DELETES[way].replace("URL", repr(database.cluster.url))})

    def serve(active, allowed):
        guard = {"is_confined": False, "has_own_network": False, "outside_ports": [port], "allowed": allowed}
        order = {"active": active, "is_mutated": active is not None, "is_heard": True, "targets": [], "guard": guard}
        write_files(folder, {"order.json": json.dumps(order), "notes.jsonl": ""})
        subprocess.run([sys.executable, folder / "server.py"], capture_output=True, check=False)
        with connect(database) as connection:
            rows = len(connection.execute("select from notes").fetchall())
        return f"localhost:{port}" in (folder / "notes.jsonl").read_text(), rows

    assert serve(None, []) == (True, 1)
    assert serve(1, []) == (True, 1)
    assert serve(1, [f"localhost:{port}"]) == (False, 0)
