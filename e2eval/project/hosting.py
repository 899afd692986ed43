"""Works out from the settings how a user's own project is run: its interpreter, its launcher and its server."""

import ast
import os
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from e2eval.errors import InputError
from e2eval.files.text import read_text
from e2eval.project.postgres import find_postgres
from e2eval.runners import reader_of
from e2eval.runners.base import Reader
from e2eval.settings import Settings
from sandbox.applications.files import linked_from
from sandbox.applications.project import ProjectFiles, list_project
from sandbox.machine.host import Host
from sandbox.machine.interpreter import Python, UnfitInterpreterError, examine, missing_packages
from sandbox.machine.python_path import hiding_path, joined, python_path
from sandbox.protocol import Hosting, is_outside
from scoring.analysis.steps.modules import UnloadableError, parse_module
from scoring.model.applications import Application, ApplicationKind
from scoring.model.inventory import Test

# 4444 is Selenium Grid's.
LOCAL_URL = re.compile(r"https?://(?:localhost|127\.0\.0\.1):(?!4444)\d{2,5}")
# The first word of each command in a shell's line, after any variables that are set for it.
PROGRAM = re.compile(r"(?:^|[;&|])\s*(?:\w+=\S*\s+)*([^\s;&|]+)", re.MULTILINE)


def find_host(settings: Settings, tests: Sequence[Test], application: Application) -> Host:
    folder = Path(application.folder)
    reader = reader_of(tests[0])
    project = list_project(folder, settings.output)
    interpreter = find_interpreter(settings, reader, folder, project)
    passed, variables = _variables(settings.env, reader)
    url, expected_port = _address(settings, url_in_code(tests, folder))
    shares_a_server = application.kind is ApplicationKind.ALREADY_RUNNING
    searched = (
        hiding_path(project.files) + python_path(variables, folder) + _editable_installs(interpreter, folder, project)
    )
    if searched:
        variables["PYTHONPATH"] = joined(searched)
    postgres = find_postgres(settings, folder, project)
    hosting = Hosting(
        launcher=reader.launcher(tests, settings),
        session=tests[0].runner if reader.keeps_a_session else None,
        app_command=settings.app_command,
        api_command=settings.api_command,
        api_url=_api_address(settings),
        reset_command=None if shares_a_server else settings.reset_command,
        postgres=postgres,
        url=url,
        expected_port=expected_port,
        ready=settings.app_ready,
        variables=variables,
        force_chrome=settings.force_chrome,
        left_out=project.left_out,
        linked=project.linked,
    )
    commands = reader.commands(tests, settings)
    if postgres:
        commands += [postgres["command"] or "", f"{postgres['programs']}/postgres"]
    programs = [found for name in PROGRAM.findall("\n".join(commands)) for found in _program_folders(name)]
    readable = (folder, *linked_from(folder, project.files + project.linked), *interpreter.paths, *programs)
    readable += tuple(folder / entry for entry in searched)
    outside_reset = settings.reset_command if shares_a_server else None
    return Host(folder, interpreter, hosting, passed, readable, shares_a_server, outside_reset)


def _editable_installs(interpreter: Python, folder: Path, project: ProjectFiles) -> list[Path]:
    """Returns the project's own folders on the interpreter's path. A worker must import their copies instead."""
    within = [path.relative_to(folder) for path in interpreter.paths if path.is_relative_to(folder) and path.is_dir()]
    return [path for path in within if not any(path.is_relative_to(linked) for linked in project.linked)]


def doubts_about(host: Host, tests: Sequence[Test]) -> Iterator[str]:
    in_code = url_in_code(tests, host.folder)
    url = host.hosting["url"]
    is_told = host.passed or host.hosting["variables"].keys() - {"PYTHONPATH"} or host.hosting["launcher"][2:]
    if in_code and url and urlsplit(in_code).port != host.hosting["expected_port"] and not is_told:
        yield f"The tests name {in_code}, but --app-url is {url}. Make them agree, or tell the tests with --env."
    if host.shares_a_server and not host.outside_reset:
        yield "Nothing resets the server's data, so a test that changes it may fail next time. See --reset-command."


def find_interpreter(settings: Settings, reader: Reader, folder: Path, project: ProjectFiles) -> Python:
    """Unless the user names one, takes the first that has the runner: the project's own, the active one, or ours."""
    own = [str(folder / path) for path in sorted(project.linked, key=lambda path: (path.count("/"), path))]
    environments = filter(None, [*own, os.environ.get("VIRTUAL_ENV")])
    fitting = (place for place in environments if _has_all(Path(place), reader.packages))
    try:
        return examine(settings.python or next(fitting, sys.executable), reader.packages)
    except UnfitInterpreterError as error:
        raise InputError(f"{error}.") from error


def _has_all(environment: Path, packages: Sequence[str]) -> bool:
    installed = [*environment.glob("[Ll]ib*/site-packages"), *environment.glob("[Ll]ib*/*/site-packages")]
    return any(all((folder / package).exists() for package in packages) for folder in installed)


def lacking_packages(settings: Settings, test: Test, project: ProjectFiles, interpreter: Python) -> list[str]:
    """Returns the missing packages that the launcher or the step code is sure to import, but not the project's own."""
    folder = Path(test.project.folder or "")
    reader = reader_of(test)
    code = reader.code_that_loads(test, settings)
    paths = (*(file for file in project.files if file.endswith(".py")), *project.linked)
    own = {part.removesuffix(".py") for path in paths for part in Path(path).parts}
    imported = {name.partition(".")[0] for text in code for name in _always_imported(text)}
    _, variables = _variables(settings.env, reader)
    variables["PYTHONPATH"] = joined([folder / entry for entry in python_path(variables, folder)])
    return missing_packages(interpreter, imported - own - {"__main__"}, variables)


def _always_imported(text: str) -> Iterator[str]:
    """An import within a `try`, an `if` or a function may never be needed."""
    with suppress(UnloadableError, RecursionError):  # the Static Verifier will say so
        for node in parse_module("", text).tree.body:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module


def url_in_code(tests: Sequence[Test], folder: Path) -> str | None:
    texts = {text for test in tests for text in test.project.files.values()}
    texts |= {read_text(folder / name) for name in reader_of(tests[0]).settings_files if (folder / name).is_file()}
    found = Counter(url for text in sorted(texts) for url in LOCAL_URL.findall(text))
    return max(found, key=found.__getitem__, default=None)


def _address(settings: Settings, in_code: str | None) -> tuple[str | None, int | None]:
    """Returns the application's URL, and the port at which the tests look for it."""
    url = settings.app_url
    command = settings.app_command or ""
    if url and "{port}" in url and "{port}" not in command:
        raise InputError("--app-url has {port}, but no --app-command starts a server there. Put {port} in both.")
    if command and not url:
        if in_code:
            url = in_code
        elif "{port}" in command:
            url = "http://127.0.0.1:{port}"
        else:
            raise InputError("Nothing says where --app-command serves. Give --app-url, or put {port} in the command.")
    if url is None:
        return None, None
    if is_outside(url.replace("{port}", "1")):
        _check_remote(url, settings)
    if "{port}" in url:
        if in_code:
            return url, urlsplit(in_code).port
        return url, None
    usual_port = 443 if url.startswith("https") else 80
    with suppress(ValueError):
        return url, urlsplit(url).port or usual_port
    raise InputError(f"--app-url {url} has no valid port. Write it like http://127.0.0.1:8000.")


def _api_address(settings: Settings) -> str | None:
    url = settings.api_url
    if not (url or settings.api_command):
        return None
    if not (url and settings.api_command and settings.app_command):
        raise InputError(
            "--api-command and --api-url go together, beside the front end's --app-command. Give all three."
        )
    with suppress(ValueError):
        if urlsplit(url).port and not is_outside(url) and "{port}" not in settings.api_command:
            return url
    raise InputError("The API server needs a fixed port on this machine. Write --api-url like http://127.0.0.1:3001.")


def _check_remote(url: str, settings: Settings) -> None:
    if not settings.allow_remote_app:
        raise InputError(
            f"--app-url {url} is not on this machine, and mutated pages can write bad data to it. "
            "If that data may be lost, add --allow-remote-app."
        )
    if settings.offline:
        raise InputError(f"--app-url {url} is not on this machine, but the run is --offline. Drop one.")


def _variables(given: Iterable[str], reader: Reader) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the variables that are passed by name, and those that are set."""
    passed = {name: os.environ[name] for name in reader.variables if name in os.environ}
    variables: dict[str, str] = {}
    for entry in given:
        name, is_set, value = entry.partition("=")
        if not name or not (is_set or name in os.environ):
            raise InputError(f"--env {name}: no such variable is set. Export it, or write NAME=VALUE.")
        if is_set:
            variables[name] = value
        else:
            passed[name] = os.environ[name]
    return passed, variables


def _program_folders(name: str) -> list[Path]:
    """Returns the folder in which that program is installed, if that may be shown to confined code.

    A program that a version manager keeps in the user's home must be readable, with the libraries beside it.
    """
    program = Path(shutil.which(name) or "")
    if not program.is_absolute() or program.parent.name != "bin":
        return []
    folder = program.parents[1]
    if Path.home().is_relative_to(folder) or folder == Path.home() / ".local":
        return []
    return [folder]
