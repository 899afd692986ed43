"""`e2eval init` writes a project's settings file from what its files suggest. It runs none of them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from e2eval.errors import InputError
from e2eval.files.owned_folder import write_named_file
from e2eval.files.text import read_text
from e2eval.project.hosting import url_in_code
from e2eval.runners.behave.layout import find_layout
from e2eval.runners.behave.suite import read_suite
from e2eval.settings import PROJECT_SETTINGS, Settings
from sandbox.applications.project import list_project
from scoring.model.inventory import Test

STARTS_A_SERVER = re.compile(
    r"make_server|HTTPServer|TCPServer|LiveServer|Popen|uvicorn|\.run\b.*\bport\b|target=\w+\.run"
)
OTHER_BROWSER = re.compile(r"\b(Firefox|Edge|Remote|Safari)\(|Browser\((\)|['\"](firefox|remote|edge))")
VARIABLE = re.compile(r"""(?:environ\[|environ\.get\(|getenv\()\s*["'](\w+)["']""")
URL_VARIABLE = re.compile(r"(BASE|APP|SITE|SERVER)_?URL")
USUAL_APP_FILES = ("app.py", "wsgi.py", "main.py", "server.py", "app/__init__.py")


class SuggestedSetting(NamedTuple):
    why: str
    name: str
    value: object
    is_on: bool = True

    def __str__(self) -> str:
        line = f"{self.name} = {json.dumps(self.value, ensure_ascii=False)}"
        if not self.is_on:
            line = f"# {line}"
        return f"# {self.why}\n{line}\n"


def write_settings(path: Path) -> tuple[Path, list[Test]]:
    layout = find_layout(path) if path.exists() else None
    if layout is None:
        raise InputError(f"{path}: there is no feature file in it. Give the folder in which you run `behave`.")
    file = layout.root / PROJECT_SETTINGS
    if file.exists():
        raise InputError(f"{file} exists already. Edit it, or delete it to start afresh.")
    tests, _ = read_suite(layout, Settings())
    if not tests:
        raise InputError(f"{path}: there is no scenario that Behave would run. Write one first.")
    heading = "# Settings for `e2eval run .`. Any flag may stand here; `e2eval doctor` tries them.\n"
    text = "\n".join([heading, *map(str, _entries(layout.root, tests))])
    write_named_file(file, text.encode(), is_ours=lambda _: False)
    return file, tests


def _entries(root: Path, tests: list[Test]) -> Iterator[SuggestedSetting]:
    code = "\n".join(text for path, text in tests[0].project.files.items() if path.endswith(".py"))
    url = url_in_code(tests, root)
    names = sorted(set(VARIABLE.findall(code)))
    yield SuggestedSetting(
        "Tests' keys start with this, whatever the checkout's folder is called.", "project_name", tests[0].project_id
    )
    has_app_command = False
    if (root / "manage.py").is_file() and _mentions(root, "settings", "behave_django"):
        yield SuggestedSetting("behave-django starts the site itself.", "behave_command", "manage.py behave")
    elif STARTS_A_SERVER.search(code):
        yield SuggestedSetting("The suite seems to start its own server.", "mode", "full")
    else:
        command = _server_command(root)
        has_app_command = command is not None
        why = "Starts the application in a copy of this folder. Each worker fills in its own {port}."
        yield SuggestedSetting(why, "app_command", command or "python app.py --port {port}", is_on=has_app_command)
        why = "Where the tests look for it. Without app_command, a server must be running there."
        yield SuggestedSetting(why, "app_url", url or "http://127.0.0.1:8000", is_on=bool(url))
        yield SuggestedSetting(
            "Quicker than a new server for each run of a test.", "reset_command", "python reset.py", is_on=False
        )
    url_variables = []
    if has_app_command and not url:
        url_variables = [f"{name}={{url}}" for name in names if URL_VARIABLE.fullmatch(name)]
    if names:
        yield SuggestedSetting(
            f"Tests get only the variables named here. They read {', '.join(names)}.",
            "env",
            url_variables or names,
            is_on=bool(url_variables),
        )
    if OTHER_BROWSER.search(code):
        yield SuggestedSetting(
            "The suite may ask for another browser. This gives it the local Chrome.", "force_chrome", True
        )
    yield SuggestedSetting(
        "More mutants give surer scores, and take longer.", "max_mutants_per_project", 100, is_on=False
    )


def _server_command(root: Path) -> str | None:
    if (root / "manage.py").is_file():
        return "python manage.py runserver --noreload 127.0.0.1:{port}"
    for file in (root / name for name in USUAL_APP_FILES if (root / name).is_file()):
        module = file.relative_to(root).parts[0].removesuffix(".py")
        text = read_text(file)
        if "Flask(" in text:
            return f"python -m flask --app {module} run --port {{port}}"
        if "FastAPI(" in text:
            return f"python -m uvicorn {module}:app --port {{port}}"
    if (root / "package.json").is_file() and '"start"' in read_text(root / "package.json"):
        return "PORT={port} npm start"
    for folder in (".", "public", "site", "dist"):
        if (root / folder / "index.html").is_file():
            return f"python -m http.server {{port}} --bind 127.0.0.1 --directory {folder}"
    return None


def _mentions(root: Path, in_name: str, word: str) -> bool:
    files = (root / file for file in list_project(root).files if in_name in file and file.endswith(".py"))
    return any(word in read_text(file) for file in files)
