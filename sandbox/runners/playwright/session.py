"""Keeps what a worker knows of a Playwright project between jobs: its configuration, variables and warm process."""

import json
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypedDict
from urllib.parse import urlsplit

from ...protocol import SERVER_START_SECONDS, Chrome, Hosting, JobOrder, Report, ScenarioPlaceData
from ..base import ConfiguredServer, Session, SessionError
from .catalogue import Catalogue
from .command_line import CommandLine, Launcher
from .listing import Description, ErrorData, ListedTest
from .secrets import Secrets
from .warm import WarmAddress, WarmWorker

GLOBAL_SETUP = "globalSetup"
# playwright-bdd sets it as the configuration loads.
BDD_VARIABLE = "PLAYWRIGHT_BDD_CONFIGS"
# Playwright, Node.js and we set these for each process.
OF_ONE_PROCESS = re.compile(
    r"(PW_|PWTEST_|E2EVAL_|NODE_CHANNEL|TEST_(WORKER|PARALLEL)_INDEX).*|NODE_OPTIONS|HOME|TMPDIR|\w+_COLORS?"
)
# As Playwright gives them to a `webServer`.
FOR_SERVERS = {"BROWSER": "none"}
NO_WARM_WORKER = "This version of Playwright cannot keep a worker warm, so each run of a test starts a new one."


class Details(TypedDict):
    """A job's executor gets these, beside the steps of its test."""

    command_line: CommandLine
    warm: WarmAddress | None
    set_up: str | None
    earlier: list[ListedTest]
    own: list[ListedTest]
    """The job's own test is the last. Those before it are of its serial group."""
    shared_lines: list[tuple[str, int]]
    """On these lines stand further tests, which are not to run."""
    unloaded: dict[str, ErrorData]
    """These files of the job do not load."""


class PlaywrightSession(Session):
    _description: Description
    _project: Path
    _catalogue: Catalogue

    def __init__(self, hosting: Hosting, chrome: Chrome, folder: Path) -> None:
        self._hosting = hosting
        self._launcher = Launcher.read(hosting["launcher"])
        self._chrome = chrome
        self._folder = folder
        self._warm = WarmWorker(chrome, folder)
        self._variables: dict[str, str] = {}
        self._secrets = Secrets(folder)
        self._secrets.add_variables(dict(os.environ))
        self._has_no_server = False

    def open(self, project: Path) -> list[ConfiguredServer]:
        self._project = project
        programs = [str(folder / "node_modules/.bin") for folder in self._command_line.folders]
        os.environ["PATH"] = os.pathsep.join([*programs, os.environ["PATH"]])  # as under `npx`
        self._catalogue = Catalogue(project, self._chrome, lambda: self._command_line)
        self._description = json.loads((self._folder / "description.json").read_bytes())
        self._keep_variables(self._description["variables"])
        self._has_no_server = not (self._description["servers"] or self._hosting["url"])
        self._catalogue.projects = self._choose_projects()
        return list(self._servers())

    def build(self) -> None:
        self._command_line.write_own_files()
        if BDD_VARIABLE in self._description["variables"]:
            self._command_line.write_specs_of_features()
            self._catalogue.list_anew()

    def warm_up(self) -> str | None:
        if self._starts_in_its_global_setup or self._warm.start(self._command_line):
            return None
        return NO_WARM_WORKER

    def next_set_up(self, job: JobOrder, done: Collection[str]) -> str | None:
        if self._description["has_global_setup"] and not self._has_no_server and GLOBAL_SETUP not in done:
            return GLOBAL_SETUP
        earlier, own = self._catalogue.tests_of(job)
        projects = dict.fromkeys(test["project"] for test in (*earlier, *own))
        needed = (name for project in projects for name in self._dependencies_of(project))
        return next((name for name in needed if name not in done), None)

    def details_for(self, job: JobOrder, set_up: str | None, *, may_be_warm: bool) -> dict[str, Any]:
        if set_up is None:
            earlier, own = self._catalogue.tests_of(job)
            files = [place["file"] for place in _places_of(job)]
        else:
            earlier = [] if set_up == GLOBAL_SETUP else self._catalogue.tests_of_project(set_up)
            own, files = [], []
        follows_other_tests = set_up is None and bool(job["earlier"])
        needs_the_main_process = follows_other_tests or set_up == GLOBAL_SETUP or self._starts_in_its_global_setup
        is_warm = may_be_warm and not needs_the_main_process and self._warm.start(self._command_line)
        wanted = {test["id"] for test in (*earlier, *own)}
        projects = {test["project"] for test in (*earlier, *own)}
        others = [
            test for file in files for test in self._catalogue.listing_of(file)["tests"] if test["id"] not in wanted
        ]
        details = Details(
            command_line=self._command_line,
            warm=self._warm.address if is_warm else None,
            set_up=set_up,
            earlier=earlier,
            own=own,
            shared_lines=[(test["file"], test["line"]) for test in others if test["project"] in projects],
            unloaded={file: errors[0] for file in files if (errors := self._catalogue.listing_of(file)["errors"])},
        )
        return job["details"] | dict(details)

    def hear(self, report: Report) -> None:
        news = report.pop("for_the_session", None)
        if news is None or news["has_lost_the_warm_worker"]:
            self._warm.stop()
        if news:
            self._keep_variables(news["variables"])

    @property
    def secrets(self) -> Collection[str]:
        return self._secrets.all()

    def stop(self) -> None:
        self._warm.stop()

    @property
    def _command_line(self) -> CommandLine:
        return CommandLine(
            project=str(self._project),
            launcher=self._hosting["launcher"],
            folder=str(self._folder),
            variables=dict(self._variables),
            node_options=self._hosting["variables"].get("NODE_OPTIONS", ""),
            has_no_server=self._has_no_server,
        )

    @property
    def _starts_in_its_global_setup(self) -> bool:
        """With no other server, that may be where the application starts. Every job then runs it."""
        return self._has_no_server and self._description["has_global_setup"]

    def _keep_variables(self, variables: dict[str, str]) -> None:
        """What a configuration or a set-up has put into the environment reaches all later tests."""
        new = {
            name: value
            for name, value in variables.items()
            if os.environ.get(name) != value and not OF_ONE_PROCESS.fullmatch(name)
        }
        self._variables |= new
        self._secrets.add_variables(new)

    def _servers(self) -> Iterator[ConfiguredServer]:
        servers = self._description["servers"]
        urls = [project["base_url"] for project in self._description["projects"] if project["base_url"]]
        page_ports = {urlsplit(url).port for url in urls}
        for server in servers:
            own = {name: str(value) for name, value in server["variables"].items()}
            self._secrets.add_variables(own)
            port = server["port"] or urlsplit(server["url"] or "").port
            yield ConfiguredServer(
                command=server["command"],
                folder=Path(server["folder"]),
                variables=FOR_SERVERS | self._variables | own,
                url=server["url"],
                port=port,
                output=server["output"],
                seconds=max(SERVER_START_SECONDS, (server["milliseconds"] or 0) / 1000),
                serves_pages=port in page_ports,
            )

    def _choose_projects(self) -> list[str]:
        projects = self._description["projects"]
        names = [project["name"] for project in projects]
        wanted = [name.lower() for name in self._launcher.projects]
        for name in self._launcher.projects:
            if name.lower() not in map(str.lower, names):
                raise SessionError(
                    f"--project {name}: {self._launcher.configuration} has none. It has: {', '.join(names)}."
                )
        chosen = [project for project in projects if not wanted or project["name"].lower() in wanted]
        on_chromium = [project["name"] for project in chosen if project["browser"] == "chromium"]
        if on_chromium:
            return on_chromium
        if self._hosting["force_chrome"]:
            return [project["name"] for project in chosen]
        raise SessionError(f"{self._launcher.configuration}: no chosen project uses Chromium. Add --force-chrome.")

    def _dependencies_of(self, name: str) -> Iterator[str]:
        """Each comes after those that it needs."""
        project = next(project for project in self._description["projects"] if project["name"] == name)
        for dependency in project["dependencies"]:
            yield from self._dependencies_of(dependency)
            yield dependency


def _places_of(job: JobOrder) -> list[ScenarioPlaceData]:
    if job["scenario"] and not job["is_suite_run"]:
        return [*job["earlier"], job["scenario"]]
    return job["earlier"]
