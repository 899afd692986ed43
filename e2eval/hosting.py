"""From the settings, how a user's own project is run: its interpreter, its launcher and its server."""

import ast
import os
import re
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from e2eval.errors import InputError
from e2eval.inputs.behave.layout import SETTINGS_FILES, STAGE_VARIABLE
from e2eval.inputs.text import read_text
from e2eval.settings import Settings
from sandbox.application import linked_from
from sandbox.host import Host
from sandbox.interpreter import Interpreter, UnfitInterpreterError, examine, missing_packages
from sandbox.project import Project, survey_project
from sandbox.python_path import hiding_path, joined, python_path
from sandbox.runner.protocol import Hosting, is_outside
from scoring.inventory import Test
from scoring.static.modules import UnloadableError, parse_module

# 4444 is Selenium Grid's.
LOCAL_URL = re.compile(r"https?://(?:localhost|127\.0\.0\.1):(?!4444)\d{2,5}")
CHOOSES_SCENARIOS = re.compile(r"-[tniew]|--(tags|name|include|exclude|wip|stage)\b")


def find_host(settings: Settings, tests: Iterable[Test], folder: Path) -> Host:
    tests, project = list(tests), survey_project(folder, settings.output)
    interpreter, (passed, variables) = find_interpreter(settings, folder, project), _variables(settings.env)
    if tests[0].task and "playwright" not in interpreter.versions:
        raise InputError(f"Tasks are replayed with Playwright. Run `{interpreter.program} -m pip install playwright`.")
    url, expected_port = _address(settings, url_in_code(tests, folder))
    if tests[0].task and not url:
        raise InputError("Tasks do not say where their application is. Give --app-url or --app-command.")
    searched = hiding_path(project.files) + python_path(variables, folder)
    if searched:
        variables["PYTHONPATH"] = joined(searched)
    hosting = Hosting(
        behave_command=_launcher(settings.behave_command or "behave", folder),
        app_command=settings.app_command,
        reset_command=None if settings.shares_a_server else settings.reset_command,
        url=url,
        expected_port=expected_port,
        ready=settings.app_ready,
        variables=variables,
        force_chrome=settings.force_chrome,
        left_out=project.left_out,
        linked=project.linked,
    )
    programs = [found for command in (settings.app_command, settings.reset_command) for found in _programs(command)]
    readable = (folder, *linked_from(folder, project.files + project.linked), *interpreter.paths, *programs)
    readable += tuple(folder / entry for entry in searched)
    outside_reset = settings.reset_command if settings.shares_a_server else None
    return Host(folder, interpreter, hosting, passed, readable, settings.shares_a_server, outside_reset)


def doubts_about(host: Host, tests: Iterable[Test]) -> Iterator[str]:
    in_code, url = url_in_code(tests, host.folder), host.hosting["url"]
    is_told = host.passed or host.hosting["variables"].keys() - {"PYTHONPATH"} or host.hosting["behave_command"][2:]
    if in_code and url and urlsplit(in_code).port != host.hosting["expected_port"] and not is_told:
        yield f"The tests name {in_code}, but --app-url is {url}. Make them agree, or tell the tests with --env."
    if host.shares_a_server and not host.outside_reset:
        yield "Nothing resets the server's data, so a test that changes it may fail next time. See --reset-command."


def find_interpreter(settings: Settings, folder: Path, project: Project) -> Interpreter:
    """Unless the user names one, the first with Behave: of the project's, the active one, and ours."""
    own = [str(folder / path) for path in sorted(project.linked, key=lambda path: (path.count("/"), path))]
    environments = filter(None, [] if settings.python else [*own, os.environ.get("VIRTUAL_ENV")])
    with_behave = (place for place in environments if any(Path(place).glob("[Ll]ib*/**/site-packages/behave")))
    try:
        return examine(settings.python or next(with_behave, sys.executable))
    except UnfitInterpreterError as error:
        raise InputError(f"{error}.") from error


def lacking_packages(settings: Settings, test: Test, project: Project, interpreter: Interpreter) -> list[str]:
    """Those that the launcher or the step code is sure to import, and that are not the project's own."""
    launcher = _launcher(settings.behave_command or "behave", folder := Path(test.behave_project.folder or ""))
    code = [text for path, text in test.behave_project.files.items() if path.endswith(".py")]
    code.append(f"import {launcher[1]}" if launcher[0] == "-m" else read_text(folder / launcher[0]))
    paths = (*(file for file in project.files if file.endswith(".py")), *project.linked)
    own = {part.removesuffix(".py") for path in paths for part in Path(path).parts}
    imported = {name.partition(".")[0] for text in code for name in _always_imported(text)}
    _, variables = _variables(settings.env)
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


def url_in_code(tests: Iterable[Test], folder: Path) -> str | None:
    texts = {text for test in tests for text in test.behave_project.files.values()}
    texts |= {read_text(folder / name) for name in SETTINGS_FILES if (folder / name).is_file()}
    found = Counter(url for text in sorted(texts) for url in LOCAL_URL.findall(text))
    return max(found, key=found.__getitem__, default=None)


def _address(settings: Settings, in_code: str | None) -> tuple[str | None, int | None]:
    """The application's URL, and the port at which the tests look for it."""
    url, command = settings.app_url, settings.app_command or ""
    if url and "{port}" in url and "{port}" not in command:
        raise InputError("--app-url has {port}, but no --app-command starts a server there. Put {port} in both.")
    if command and not url:
        url = in_code or ("http://127.0.0.1:{port}" if "{port}" in command else None)
        if url is None:
            raise InputError("Nothing says where --app-command serves. Give --app-url, or put {port} in the command.")
    if url is None:
        return None, None
    if is_outside(url.replace("{port}", "1")):
        _check_remote(url, settings)
    if "{port}" in url:
        return url, urlsplit(in_code).port if in_code else None
    with suppress(ValueError):
        return url, urlsplit(url).port or (443 if url.startswith("https") else 80)
    raise InputError(f"--app-url {url} has no valid port. Write it like http://127.0.0.1:8000.")


def _check_remote(url: str, settings: Settings) -> None:
    if not settings.allow_remote_app:
        raise InputError(
            f"--app-url {url} is not on this machine, and mutated pages can write bad data to it. "
            "If that data may be lost, add --allow-remote-app."
        )
    if settings.offline:
        raise InputError(f"--app-url {url} is not on this machine, but the run is --offline. Drop one.")


def _launcher(command: str, folder: Path) -> list[str]:
    """It must run within our own process, which rules out wrappers such as `poetry run`."""
    words = []
    with suppress(ValueError):
        words = shlex.split(command)
    words = words[1:] if words and re.fullmatch(r"python[\d.]*", Path(words[0]).name) else words
    if choosing := next(filter(CHOOSES_SCENARIOS.match, words), None):
        raise InputError(
            f"--behave-command: e2eval chooses the scenarios, so drop {choosing}. Use --tags, or behave.ini."
        )
    if words and Path(words[0]).name == "behave":
        return ["-m", "behave", *words[1:]]
    if (words[:1] == ["-m"] and words[1:]) or (words and words[0].endswith(".py") and (folder / words[0]).is_file()):
        return words
    raise InputError(
        f"--behave-command {command!r} is no Python script of the project, and no module. "
        "Write it like 'manage.py behave' or 'behave -D name=value', and choose the environment with --python."
    )


def _variables(given: Iterable[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Those that are passed by name, and those that are set."""
    passed, variables = dict[str, str](), dict[str, str]()
    if STAGE_VARIABLE in os.environ:  # it chose the steps that were read
        passed[STAGE_VARIABLE] = os.environ[STAGE_VARIABLE]
    for name, is_set, value in (entry.partition("=") for entry in given):
        if not name or not (is_set or name in os.environ):
            raise InputError(f"--env {name}: no such variable is set. Export it, or write NAME=VALUE.")
        (variables if is_set else passed)[name] = value if is_set else os.environ[name]
    return passed, variables


def _programs(command: str | None) -> list[Path]:
    """One that a version manager keeps in the user's home must be readable, with the libraries beside it."""
    found = [Path(program) for word in (command or "").split()[:1] if (program := shutil.which(word))]
    homes = [program.parents[1] for program in found if program.is_absolute() and program.parent.name == "bin"]
    return [home for home in homes if not Path.home().is_relative_to(home) and home != Path.home() / ".local"]
