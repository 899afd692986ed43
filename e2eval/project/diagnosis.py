"""`e2eval doctor` tries each thing that a run needs, as the run would, and goes on past those that fail."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx

from actors.work.workers import Machine, Workers
from e2eval.errors import InputError
from e2eval.project.hosting import find_interpreter, lacking_packages
from e2eval.project.inventory import read_inventory
from e2eval.project.machine import find_browser, find_machine, try_out, why_it_did_not_start
from e2eval.project.model import model_conditions
from e2eval.project.one_test import Finding, try_a_test
from e2eval.reports import wording
from e2eval.runners import reader_of
from e2eval.settings import Settings
from sandbox.applications.project import list_project
from sandbox.protocol import is_outside
from scoring.model.applications import ApplicationKind
from scoring.model.inventory import Inventory
from scoring.model.scope import Mode

HOW_IT_IS_SERVED = {
    ApplicationKind.STATIC_FILES: "static files",
    ApplicationKind.STARTED_BY_US: "--app-command's server answers at {url}",
    ApplicationKind.STARTED_BY_THE_SUITE: "the suite starts it",
    ApplicationKind.ALREADY_RUNNING: "the running server answers at {url}",
}
OPENAI = "https://api.openai.com/v1"


class Diagnosis(NamedTuple):
    subject: str
    is_well: bool
    text: str
    server_log: str = ""
    is_a_warning: bool = False


def diagnose(settings: Settings) -> Iterator[Diagnosis]:
    checks: dict[str, Callable[[Settings], Finding | str]] = {
        "Tests": _tests,
        "Browser": _browser,
        "Driver": _driver,
        "Interpreter": _interpreter,
        "Application": _application,
        "Test": _test,
        "Model": _model,
    }
    with suppress(InputError):  # the first check says so
        inventory = _read(settings)
        if reader_of(inventory.tests[0]).keeps_a_session:
            checks["Browser"] = partial(_browser, inventory=inventory)
            del checks["Driver"], checks["Interpreter"]
    problems: dict[str, str] = {}
    for subject, check in checks.items():
        if check is _test and problems:
            yield Diagnosis(subject, False, f"Mend {next(iter(problems.values()))} first.")
            continue
        try:
            found = check(settings)
        except InputError as error:
            found = Finding(False, str(error))
        if isinstance(found, str):
            found = Finding(True, found)
        if not found.is_well:
            first = problems.setdefault(found.text, subject)
            if first != subject:
                found = Finding(False, f"Mend {first} first.")
        yield Diagnosis(subject, *found)


def _read(settings: Settings) -> Inventory:
    return read_inventory(settings.model_copy(update={"mode": Mode.BASIC}))


def _tests(settings: Settings) -> str:
    inventory = _read(settings)
    described = sum(bool(test.requirement) for test in inventory.tests)
    return f"{wording.tests(len(inventory.tests))}, {described} with a requirement"


def _browser(settings: Settings, inventory: Inventory | None = None) -> str:
    found = find_browser(settings, inventory)
    if found.shell:
        return f"{found.binary} {found.version}"
    return f"{found.binary} {found.version}; its headless shell would be faster"


def _driver(settings: Settings) -> str:
    found = find_browser(settings)
    failure = try_out(settings, Machine(found), Workers.try_browser).get("failure")
    if failure:
        raise InputError(f"{failure['message']} Give --chromedriver one for version {found.version}.")
    return f"{found.driver} starts the browser"


def _interpreter(settings: Settings) -> str:
    test = _read(settings).tests[0]
    folder = test.project.folder
    if folder is None:
        return "e2eval's own"
    project = list_project(Path(folder), settings.output)
    found = find_interpreter(settings, reader_of(test), Path(folder), project)
    if lacking := lacking_packages(settings, test, project, found):
        raise InputError(
            f"The suite imports {', '.join(lacking)}, which {found.program} lacks. "
            "Install the suite's packages there, or give another --python."
        )
    return f"{found.program}: {found}"


def _application(settings: Settings) -> Finding | str:
    inventory = read_inventory(settings)
    if not inventory.applications:
        if settings.mode is Mode.BASIC:
            return "Basic Mode needs none"
        advice = reader_of(inventory.tests[0]).about_own_server
        raise InputError(f"None is named, so tests are only read. Give --app-command or --app-url{advice}.")
    notices: list[str] = []
    machine = find_machine(settings, inventory, notices)
    if machine.host:
        report = try_out(settings, machine, Workers.try_application)
        if report.get("failure"):
            return Finding(False, why_it_did_not_start(report, settings, machine), report.get("server_log", ""))
        if "notice" in report:
            notices.append(report["notice"])
    kind = next(iter(inventory.applications.values())).kind
    state = HOW_IT_IS_SERVED[kind].format(url=machine.host.hosting["url"] if machine.host else None)
    if machine.host and (postgres := machine.host.hosting["postgres"]):
        state += f", with PostgreSQL {postgres['version']} from {postgres['programs']}"
    if machine.confinement:
        state += ", confined"
    return ". ".join([state, *notices])


def _test(settings: Settings) -> Finding | str:
    inventory = read_inventory(settings)
    if not inventory.applications:
        return "Basic Mode runs none"
    return try_a_test(settings, inventory, find_machine(settings, inventory, []))


def _model(settings: Settings) -> str:
    """Asking for the list of models costs nothing."""
    model = model_conditions(settings)
    if model is None:
        return f"none is needed with --judge {settings.judge}"
    url = model.base_url or OPENAI
    if settings.offline and is_outside(url):
        return f"{model.name} at {url}, which was not asked, as this is --offline"
    key = os.environ.get("OPENAI_API_KEY", "").strip() or "no-key-needed"
    try:
        status = httpx.get(f"{url}/models", headers={"Authorization": f"Bearer {key}"}, timeout=15).status_code
    except (httpx.HTTPError, UnicodeError) as error:
        raise InputError(f"{url} does not answer ({type(error).__name__}). Start it, or correct --base-url.") from error
    if status in (401, 403):
        raise InputError(f"{url} refuses the key. Set OPENAI_API_KEY to one that it accepts.")
    return f"{url} answers; {model.name} itself was not asked"
