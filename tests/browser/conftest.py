"""One worker with real Chromium serves all of a module's tests, one after another, as it would in a run."""

from dataclasses import replace

import pytest
from anyio.from_thread import start_blocking_portal

from actors.jobs import Trial
from actors.log.store import Store
from actors.work.workers import Machine, Workers
from e2eval import evaluate
from e2eval.project.machine import browser_conditions, find_browser
from e2eval.settings import Settings
from sandbox.applications.files import read_application
from scoring.model.runs import Engine
from scoring.model.values import digest
from scoring.runners.behave.order import BehaveOrder
from tests.support import case, make_test, write_files, write_project

ONLY_BASELINES = {"offline": True, "judge": "none", "mutation": False, "coverage": False}
ONLY_BASELINES |= {"workers": 1, "runner_timeout": 200}


@pytest.fixture(scope="module")
def start_worker(tmp_path_factory):
    """Gives `run(page, when=..., then=...)`, whose steps are those of `support.case`."""
    root = tmp_path_factory.mktemp("apps")
    started = []

    def start(*, shell=True, retries=0, **options):
        settings = Settings(**{"offline": True, "runner_timeout": 200, **options})
        installation = find_browser(settings)
        installation = installation if shell else replace(installation, shell=None)
        browsers = Workers(
            machine := Machine(installation),
            browser_conditions(settings, machine),
            Store(root),
            size=1,
            retries=retries,
        )
        started.append(browsers)

        def run(page="<p>", *, engine="fast", files=None, test=None, **steps):
            contents = {"index.html": page, **(files or {})}
            folder = write_files(root / digest(contents), contents)
            test = test or make_test(*case(**steps))
            trial = Trial(test, read_application(folder), Engine(engine), place=BehaveOrder([test]).place_of(test))
            return portal.call(browsers.run, trial)[0]

        return run

    with start_blocking_portal() as portal:
        yield start
        for browsers in started:
            portal.call(browsers.__aexit__)


@pytest.fixture(scope="module")
def run(start_worker):
    return start_worker()


@pytest.fixture
def evaluated(tmp_path):
    """Runs the cases on an application, through the Python API, and gives the report. Only baselines, unless asked."""

    def run(files, *cases, requirement="A requirement.", **settings):
        project = write_project(tmp_path / "p", {"1": cases}, files, description=requirement)
        return evaluate(project, output=tmp_path / "out", **ONLY_BASELINES | settings)

    return run


@pytest.fixture(scope="module")
def shared_run(request, tmp_path_factory):
    """One run of all the projects that the module's chosen tests are marked with, under its SETTINGS."""
    root, names = tmp_path_factory.mktemp("shared"), {}
    for item in request.session.items:
        if item.module is request.module and (marked := item.get_closest_marker("project")):
            names[item], (files, *cases) = f"p{len(names)}", marked.args
            write_project(root / "projects" / names[item], {"1": cases}, files, **marked.kwargs)
    return evaluate(root / "projects", output=root / "out", **ONLY_BASELINES | request.module.SETTINGS), names


@pytest.fixture
def report(request, shared_run):
    """The part of that run which is about this test's project. Its mutants are under "p", as `evaluated` has them."""
    whole, names = shared_run
    name = names[request.node]
    own = {
        part: [found for found in getattr(whole, part) if found.project_id == name]
        for part in ("tests", "requirements", "projects")
    }
    return whole.model_copy(update=own | {"mutation_results": {"p": whole.mutation_results.get(name)}})
