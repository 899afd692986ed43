"""`e2eval init` writes a project's settings file from what its files suggest. It runs none of them."""

import re
from collections.abc import Iterator
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.owned_folder import write_named_file
from e2eval.project.hosting import LOCAL_URL, url_in_code
from e2eval.project.postgres import EMPTY
from e2eval.project.servers.choice import Choice, choose_servers
from e2eval.project.servers.databases import Database, find_database
from e2eval.project.servers.django import settings_mention
from e2eval.project.servers.files import ApplicationFiles
from e2eval.project.servers.server import ROOT
from e2eval.runners.base import FoundTests, Reader
from e2eval.runners.choice import find_tests
from e2eval.runners.own_server import starts_a_server
from e2eval.settings import PROJECT_SETTINGS, Settings
from e2eval.settings.suggestions import SuggestedSetting, as_toml
from scoring.model.inventory import Test

OTHER_BROWSER = re.compile(r"\b(Firefox|Edge|Remote|Safari)\(|Browser\((\)|['\"](firefox|remote|edge))")
VARIABLE = re.compile(r"""(?:environ\[|environ\.get\(|getenv\()\s*["'](\w+)["']""")
URL_VARIABLE = re.compile(r"(BASE|APP|SITE|SERVER)_?URL")


def write_settings(path: Path) -> tuple[Path, list[Test]]:
    if not path.exists():
        raise InputError(f"{path}: no such folder. Give the one in which you run your tests.")
    reader, found = find_tests(path, Settings())
    tests = found.tests
    if not tests:
        raise InputError(f"{path}: there is no test that its runner would run. Write one first.")
    root = Path(tests[0].project.folder or "")
    file = root / PROJECT_SETTINGS
    if file.exists():
        raise InputError(f"{file} exists already. Edit it, or delete it to start afresh.")
    heading = "# Settings for `e2eval run .`. Any flag may stand here; `e2eval doctor` tries them.\n"
    text = "\n".join([heading, *map(str, _entries(root, reader, found))])
    write_named_file(file, text.encode(), is_ours=lambda _: False)
    return file, tests


def _entries(root: Path, reader: Reader, found: FoundTests) -> Iterator[SuggestedSetting | str]:
    tests = found.tests
    texts = {path: text for test in tests for path, text in test.project.files.items() if path.endswith(".py")}
    code = "\n".join(texts.values())
    files = ApplicationFiles(root)
    names = sorted(set(VARIABLE.findall(code)))
    url_variables = []
    yield SuggestedSetting(
        "Tests' keys start with this, whatever the checkout's folder is called.", "project_name", tests[0].project_id
    )
    yield from reader.suggested_settings(found)
    if "behave" in reader.packages and files.has(ROOT / "manage.py") and settings_mention(files, "behave_django"):
        yield SuggestedSetting("behave-django starts the site itself.", "behave_command", "manage.py behave")
    elif found.starts_its_server or starts_a_server(texts):
        yield SuggestedSetting("The suite seems to start its own server.", "mode", "full")
    else:
        urls = [url for url in (url_in_code(tests, root), *LOCAL_URL.findall(code)) if url]
        choice = choose_servers(files, {_port_of(url) for url in urls})
        url = _application_url(choice, urls)
        yield from _servers(choice, url)
        if choice.application and url not in urls:
            url_variables = [f"{name}={{url}}" for name in names if URL_VARIABLE.fullmatch(name)]
    database = find_database(files)
    yield from _variables(names, url_variables, database)
    if database and database.own_url:
        why = "Gives each worker a PostgreSQL database. Its first data: empty, a .sql or .dump file, or a command."
        first_data = "python manage.py migrate" if files.has(ROOT / "manage.py") else EMPTY
        yield SuggestedSetting(why, "postgres", first_data, is_on=False)
    elif database:
        why = (
            f"Lets an offline run reach the {database.kind} server of {database.variable}. "
            "Its data then needs reset_command."
        )
        yield SuggestedSetting(why, "allow_ports", [database.port], is_on=False)
    if OTHER_BROWSER.search(code):
        yield SuggestedSetting(
            "The suite may ask for another browser. This gives it the local Chrome.", "force_chrome", True
        )
    yield SuggestedSetting(
        "More mutants give surer scores, and take longer.", "max_mutants_per_project", 100, is_on=False
    )


def _application_url(choice: Choice, urls: list[str]) -> str | None:
    """Returns the first of the tests' URLs that can be the application's, or else that of its fixed port."""
    server = choice.application
    if server and not server.takes_any_port:
        return next((url for url in urls if _port_of(url) == server.port), f"http://localhost:{server.port}")
    api_port = _port_of(choice.api_url or "")
    url = next((url for url in urls if _port_of(url) != api_port), None)
    if url is None and urls:  # without this, a run would take the API's address for the application's
        return f"http://localhost:{server.port}" if server and server.port else None
    return url


def _servers(choice: Choice, url: str | None) -> Iterator[SuggestedSetting]:
    server = choice.application
    if server is None:
        why = "No server was found. Give the command that starts it; each worker fills in its own {port}."
        yield SuggestedSetting(why, "app_command", "python app.py --port {port}", is_on=False)
    else:
        why = f"Starts the application in a copy of this folder, as {server.source} suggests."
        if server.takes_any_port:
            why += " Each worker fills in its own {port}."
        yield SuggestedSetting(why, "app_command", server.command)
    why = "Where the tests look for it. Without app_command, a server must be running there."
    yield SuggestedSetting(why, "app_url", url or "http://127.0.0.1:8000", is_on=bool(url))
    if choice.api:
        why = f"Starts the front end's API server anew for each test, as {choice.api.source} suggests."
        yield SuggestedSetting(why, "api_command", choice.api.command)
    elif choice.api_url:
        why = "The front end asks an API server, but none was found. Give the command that starts it."
        yield SuggestedSetting(why, "api_command", "node api.js", is_on=False)
    if choice.api_url:
        yield SuggestedSetting("Where the front end looks for it.", "api_url", choice.api_url, is_on=bool(choice.api))
    yield SuggestedSetting(
        "Quicker than a new server for each run of a test.", "reset_command", "python reset.py", is_on=False
    )


def _variables(names: list[str], url_variables: list[str], database: Database | None) -> Iterator[str]:
    why = "Tests and servers get only the variables named here."
    if names:
        why += f" The tests read {', '.join(names)}."
    if database and (database.file_url or database.own_url):
        # Each item has a line, so that removing one `#` is the whole change.
        lines = [f"{as_toml(variable)}," for variable in url_variables]
        lines += _other_databases(database)
        items = "".join(f"    {line}\n" for line in lines)
        yield f"# {why}\nenv = [\n{items}]\n"
    elif names:
        yield str(SuggestedSetting(why, "env", url_variables or names, is_on=bool(url_variables)))


def _other_databases(database: Database) -> Iterator[str]:
    yield f"# The application needs a {database.kind} server, unless {database.variable} names another database."
    if database.own_url:
        yield "# For a server in each worker, remove the `#` below and the one before `postgres`."
        yield f"# {as_toml(f'{database.variable}={database.own_url}')},"
    if database.file_url:
        yield "# If SQLite will do, remove the `#` below, and each test gets a file of its own."
        yield f"# {as_toml(f'{database.variable}={database.file_url}')},"


def _port_of(url: str) -> int | None:
    port = url.rpartition(":")[2]
    return int(port) if port.isdecimal() else None
