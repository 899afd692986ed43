"""`init` guesses from a project's files how it starts. These tests start nothing."""

import codecs
import json
import tomllib

import pytest

from e2eval import InputError
from e2eval.project.first_settings import write_settings
from e2eval.settings import Settings

FEATURE = "Feature: F\n  Scenario: One\n    Then all is well\n"
FLASK = "from flask import Flask\napp = Flask(__name__)\n"
FACTORY = "import flask\ndef create_app(config=None):\n    site = flask.Flask(__name__)\n    return site\n"
FASTAPI = "from fastapi import FastAPI\napp = FastAPI()\n"
MANAGE = "from django.core.management import execute_from_command_line"
RUNSERVER = "python manage.py runserver --noreload 127.0.0.1:{port}"
EXPRESS = "const port = process.env.PORT || 3000;\napp.listen(port, () => log(200));"
VITE = "npm run dev -- --port {port} --strictPort --host 127.0.0.1"
PROXY = """
    // It was "http://localhost:9999".
    export default defineConfig(({ mode }: Env): Config => ({
      server: { origin: "http://localhost:5173", proxy: { "/api": { target: "http://127.0.0.1:3001" } } },
    }));
"""


def package(**scripts):
    return json.dumps({"scripts": scripts}, indent=2)


def front_end(folder, settings=PROXY):
    files = {"package.json": package(dev="vite", preview="vite preview"), "index.html": "", "vite.config.ts": settings}
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.fixture
def init(project):
    """Gives the written file's text, for tests that name the URL and read BASE_URL."""

    def run(files, url=""):
        steps = f"import os\nURL = os.environ.get('BASE_URL', '{url}')\n"
        file, _ = write_settings(project({"features/f.feature": FEATURE, "features/steps/usual.py": steps, **files}))
        return file.read_text()

    return run


def settings_in(text):
    return Settings(**tomllib.loads(text))


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("gunicorn -w 1 --bind 0.0.0.0:$PORT wsgi:app", "gunicorn -w 1 wsgi:app --bind 127.0.0.1:{port}"),
        ("gunicorn 'shop:make(\"a b\")' # live", "gunicorn 'shop:make(\"a b\")' --bind 127.0.0.1:{port}"),
        ("uvicorn a:b --host=0.0.0.0 --port=${PORT:-8000} --reload", "uvicorn a:b --host 127.0.0.1 --port {port}"),
        ("flask seed && A=1 flask run -p 80", "flask seed && A=1 flask run --host 127.0.0.1 --port {port}"),
        ("waitress-serve --port=$PORT a:b", "waitress-serve --listen=127.0.0.1:{port} a:b"),
        ("php -S 0.0.0.0:${PORT}", "php -S 127.0.0.1:{port}"),
        ("bin/serve", "PORT={port} bin/serve"),
        ("bin/seed; bin/serve", "export PORT={port}; bin/seed ; bin/serve"),
        ("npm start", "PORT={port} node web.js"),
        ("node web.js", "PORT={port} node web.js"),
        ("python web.py", "PORT={port} python web.py"),
    ],
)
def test_a_procfiles_server_gets_our_port_on_loopback(init, line, command):
    files = {
        "Procfile": f"# web: old\nworker: celery\nweb: {line}\n",
        "package.json": package(start="node web.js"),
        "web.js": EXPRESS,
        "web.py": FLASK + "port = int(os.getenv('PORT', 5000))\napp.run(port=port)",
    }
    assert settings_in(init(files)).app_command == command


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Procfile": "web: live", "Procfile.dev": "web: dev"}, "PORT={port} dev"),
        ({"package.json": package(dev="nodemon bin/www"), "bin/www": EXPRESS}, "PORT={port} node bin/www"),
        ({"package.json": "{}", "server.js": EXPRESS}, "PORT={port} node server.js"),
        (
            {"package.json": package(start="node ."), "index.js": "a.listen({port: process.env.WEB_PORT ?? 80})"},
            "WEB_PORT={port} node .",
        ),
        (
            {"package.json": package(start="node a"), "a.js": "const {PORT = 4000} = process.env; a.listen(PORT)"},
            "PORT={port} node a",
        ),
        (
            {"package.json": package(start="node dist/a.js", dev="tsx watch a.ts"), "a.ts": EXPRESS},
            "PORT={port} npm run dev",
        ),
        ({"package.json": package(prestart="tsc", start="node dist/a.js")}, "PORT={port} npm run start"),
        ({"package.json": package(start="pnpm dev", dev="vite"), "index.html": ""}, VITE),
        ({"package.json": package(start="yarn start")}, None),
        (
            {"package.json": package(dev="vite"), "index.html": "", ".pnp.cjs": ""},
            "yarn run dev --port {port} --strictPort --host 127.0.0.1",
        ),
        (
            {"package.json": package(start="next start", dev="next dev --turbo")},
            "npm run dev -- --port {port} --hostname 127.0.0.1",
        ),
        (
            {"package.json": package(start="next start", dev="next"), ".next/BUILD_ID": ""},
            "npm run start -- --port {port} --hostname 127.0.0.1",
        ),
        (
            {"package.json": package(start="react-scripts start")},
            "BROWSER=none HOST=127.0.0.1 PORT={port} npm run start",
        ),
        ({"manage.py": MANAGE, "package.json": package(dev="vite"), "Procfile": "web: gunicorn a"}, RUNSERVER),
        ({"manage.py": MANAGE, "a/settings.py": "DATABASES = {}", "db.sqlite3": ""}, RUNSERVER),
        (
            {"src/manage.py": MANAGE, "src/a/settings/base.py": "DATABASES = {}"},
            f"cd src && python manage.py migrate --run-syncdb && {RUNSERVER}",
        ),
        (
            {"app.py": FLASK, "manage.py": "", "package.json": package(dev="tailwindcss -w"), "old.py": "print Flask"},
            "python -m flask --app app run --port {port}",
        ),
        ({"shop/__init__.py": FACTORY, "tests/app.py": FLASK}, "python -m flask --app shop run --port {port}"),
        ({"src/shop/__init__.py": FACTORY}, "python -m flask --app src/shop run --port {port}"),
        (
            {"shop/__init__.py": FACTORY, "wsgi.py": "from shop import create_app\nsite = create_app('test')"},
            "python -m flask --app wsgi:site run --port {port}",
        ),
        (
            {"app.py": FLASK, "blog.py": "", "main.py": "from app import app\nimport blog"},
            "python -m flask --app main run --port {port}",
        ),
        (
            {"app.py": FLASK, "blog.py": FLASK, ".flaskenv": "export FLASK_APP='blog.py' # ours\nFLASK_DEBUG=1"},
            "python -m flask --app blog run --port {port} --host 127.0.0.1 --no-reload",
        ),
        ({"app.py": FLASK + "if __name__ == '__main__':\n    make_tables()\n    app.run()"}, "python app.py"),
        ({"app/main.py": FASTAPI}, "python -m uvicorn app.main:app --port {port}"),
        (
            {"app/main.py": FASTAPI + "import models", "app/models.py": ""},
            "cd app && python -m uvicorn main:app --port {port}",
        ),
        (
            {"src/shop/web.py": "import litestar\nsite: App = litestar.Litestar([])", "src/shop/__init__.py": ""},
            "python -m uvicorn shop.web:site --port {port} --app-dir src",
        ),
        (
            {"web.py": "from starlette.applications import Starlette\ndef build():\n    return Starlette()"},
            "python -m uvicorn web:build --port {port} --factory",
        ),
        ({"app.py": "app = Quart(__name__)"}, "python -m hypercorn app:app --bind 127.0.0.1:{port}"),
        (
            {"public/index.html": "", "app.py": "# app = Flask(__name__)", "package.json": package(test="jest")},
            "python -m http.server {port} --bind 127.0.0.1 --directory public",
        ),
    ],
)
def test_the_command_follows_from_the_files(init, files, command):
    assert settings_in(init(files)).app_command == command


def test_a_fixed_port_is_the_applications_address(init):
    files = {"package.json": package(start="node a.js"), "a.js": "const PORT = 4000;\napp.listen(PORT);"}
    settings = settings_in(init(files))
    assert (settings.app_command, settings.app_url) == ("node a.js", "http://localhost:4000")
    assert settings.env == ("BASE_URL={url}",)


@pytest.mark.parametrize(
    ("files", "port", "commands"),
    [
        (
            front_end(".") | {"package.json": package(dev="vite", api="node api.mjs"), "api.mjs": EXPRESS},
            5173,
            (VITE, "PORT=3001 node api.mjs", "http://127.0.0.1:3001"),
        ),
        (
            front_end("frontend") | {"backend/app/main.py": FASTAPI, "Procfile.dev": "web: cd frontend && npm run dev"},
            5173,
            (
                f"cd frontend && {VITE}",
                "cd backend && python -m uvicorn app.main:app --port 3001",
                "http://127.0.0.1:3001",
            ),
        ),
        (
            front_end("web", "") | {"web/.env": "VITE_API_URL=http://localhost:5001/api", "app.py": FLASK},
            5173,
            (f"cd web && {VITE}", "python -m flask --app app run --port 5001", "http://localhost:5001"),
        ),
        (
            front_end("client", "export default {server: {proxy: {'/a': `http://localhost:${port}`}}}")
            | {"package.json": package(dev="concurrently a b"), "server/package.json": "{}", "server/app.js": EXPRESS},
            5173,
            (f"cd client && {VITE}", "cd server && PORT=3000 node app.js", "http://localhost:3000"),
        ),
        (
            front_end("client") | {"package.json": "{}", "server.js": EXPRESS},
            3001,
            ("PORT={port} node server.js", None, None),
        ),
        (front_end("."), 5173, (VITE, None, None)),
    ],
)
def test_a_front_end_gets_its_api_server_unless_the_tests_open_only_that(init, files, port, commands):
    settings = settings_in(init(files, f"http://localhost:{port}"))
    assert (settings.app_command, settings.api_command, settings.api_url) == commands
    assert settings.app_url == f"http://localhost:{port}"


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("URI = os.getenv('DB', 'postgresql+psycopg://ada:secret@localhost/shop')", "DB=sqlite:///e2eval.db"),
        ("URI = os.environ.get('DB') or 'mysql://ada:secret@db/shop'", "DB=sqlite:///e2eval.db"),
        ("URI = dj_database_url.config(default='postgres://db/shop')", "DATABASE_URL=sqlite:///e2eval.db"),
        ("class S(BaseSettings):\n    db: str = 'postgresql+asyncpg://db/a'", "DB=sqlite+aiosqlite:///e2eval.db"),
    ],
)
def test_a_database_server_gives_way_to_a_file_by_one_line(init, code, line):
    text = init({"app.py": FLASK, "config.py": code})
    assert "secret" not in text
    assert settings_in(text).env == ("BASE_URL={url}",)
    assert settings_in(text.replace(f'# "{line}"', f'"{line}"')).env == ("BASE_URL={url}", line)


def test_postgresql_gets_a_server_in_each_worker_by_two_lines(init):
    text = init({"app.py": FLASK, "config.py": "URI = os.getenv('DB', 'postgresql+psycopg://ada:secret@db/shop')"})
    settings = settings_in(text.replace('# "DB=postgres', '"DB=postgres').replace("# postgres =", "postgres ="))
    assert settings.env == ("BASE_URL={url}", "DB=postgresql+psycopg://{database}")
    assert settings.postgres == "empty"


def test_a_database_that_no_file_can_replace_gets_its_port(init):
    text = init({"db.js": "connect(process.env.MONGO_URL || 'mongodb://localhost:27018/shop')"})
    assert "# allow_ports = [27018]" in text and "sqlite" not in text


@pytest.mark.parametrize(
    ("code", "is_own"),
    [
        ("subprocess.Popen([sys.executable, 'app.py'])", True),
        ("COMMAND = 'npm run dev'\nsubprocess.Popen(COMMAND.split())", True),
        ("Thread(target=context.app.run).start()", True),
        ("from wsgiref.simple_server import make_server\nmake_server('', 0, app)", True),
        ("subprocess.Popen(['Xvfb', ':99'])", False),
        ("subprocess.Popen(['java', '-jar', 'selenium-server.jar'])", False),
        ("subprocess.Popen(['python', 'seed.py'])  # start uvicorn first", False),
    ],
)
def test_only_a_server_counts_as_the_suites_own(init, code, is_own):
    settings = settings_in(init({"app.py": FLASK, "features/environment.py": code}))
    assert (settings.app_command is None) is is_own


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_are_read_alike(init, encoding):
    files = front_end("client") | {"Procfile": "web: gunicorn a:b\n"}
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    settings = settings_in(init(saved | {"app.py": codecs.BOM_UTF8 + FLASK.encode()}))
    assert (settings.app_command, settings.api_command) == (
        f"cd client && {VITE}",
        "gunicorn a:b --bind 127.0.0.1:3001",
    )


@pytest.mark.parametrize(("text", "message"), [('{\n"scripts": {},\n}', "line . is not valid JSON"), ("[]", "no JSON")])
def test_a_broken_package_file_is_named(init, text, message):
    with pytest.raises(InputError, match=f"package.json: .*{message}"):
        init({"package.json": text})
