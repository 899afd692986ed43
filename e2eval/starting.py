"""From settings to all that a run starts with. Bad input is refused here, before anything is written."""

import os
import platform
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from actors.browsers import Machine
from actors.events import BrowserConditions, RunStarted
from actors.store import Store, response_name
from e2eval.errors import InputError
from e2eval.inputs.contracts import read_contracts
from e2eval.inputs.har import read_har
from e2eval.inputs.inventory import read_inventory
from e2eval.judging import model_conditions
from e2eval.settings import Settings
from sandbox.chrome import Installation, NoBrowserError, find_chrome
from sandbox.confinement import CannotConfineError, Confinement, confine
from sandbox.coverage.istanbul import has_istanbul
from sandbox.environment import has_a_screen, screen_paths, telling_variables
from scoring.coverage import CoverageMethod
from scoring.experiments import Stub
from scoring.inventory import Inventory
from scoring.mutation.mutants import MutationPolicy
from scoring.report.scope import Mode, Scope
from scoring.runs import Engine


class Start(NamedTuple):
    event: RunStarted
    machine: Machine | None
    responses: list[bytes]
    """The bodies of the user's recording."""
    notices: list[str]


def prepare(settings: Settings) -> Start:
    inventory, responses, notices, machine = read_inventory(settings), list[bytes](), list[str](), None

    def keep(body: bytes) -> str:
        responses.append(body)
        return response_name(body)

    if inventory.applications:
        machine = find_machine(settings, inventory, notices)
    inventory = inventory.model_copy(update={"warnings": (*inventory.warnings, *notices)})
    recordings = read_har(settings.har, keep) if settings.har else {}
    event = start_event(settings, inventory, machine).model_copy(update={"recordings": recordings})
    return Start(event, machine, responses, notices)


def find_machine(settings: Settings, inventory: Inventory, notices: list[str]) -> Machine:
    installation = find_browser(settings)
    return Machine(installation, _confinement(settings, inventory, installation, notices), settings.max_test_memory)


def _confinement(
    settings: Settings, inventory: Inventory, found: Installation, notices: list[str]
) -> Confinement | None:
    if settings.confine == "off":
        return None
    try:
        return confine(
            found,
            applications=[Path(application.folder) for application in inventory.applications.values()],
            hidden=settings.output,
            readable=[Store(settings.output).responses, *([] if settings.headless else screen_paths())],
            offline=settings.offline,
            ports=dict.fromkeys(settings.allow_ports),
        )
    except CannotConfineError as error:
        if settings.confine == "on":
            raise InputError(f"--confine on: {error}. Mend that, or use --confine off.") from error
        notices.append(f"Step code runs unconfined, with your rights: {error}.")
        return None


def find_browser(settings: Settings) -> Installation:
    if not settings.headless and not has_a_screen():
        raise InputError("--no-headless needs a screen, and DISPLAY is not set. Run it on a desktop, or drop the flag.")
    try:
        found = find_chrome(chrome=settings.chrome, chromedriver=settings.chromedriver, offline=settings.offline)
    except NoBrowserError as error:
        raise InputError(str(error)) from error
    return found if settings.headless else replace(found, shell=None)


def start_event(settings: Settings, inventory: Inventory, machine: Machine | None) -> RunStarted:
    """As for a run's first start."""
    mode, model = Mode.FULL if machine else Mode.BASIC, model_conditions(settings)
    suite_keys = {suite.key for suite in inventory.suites}
    return RunStarted(
        start=1,
        run_id=uuid4().hex,
        at=datetime.now(UTC),
        inventory=inventory,
        scope=Scope(
            mode=mode,
            seed=settings.seed,
            stability_runs=settings.stability_runs,
            coverage=_coverage_method(settings) if machine and settings.coverage else None,
            judge=settings.judge,
            model=model.name if model else None,
            review_runs=settings.review_runs,
            mutation_hypotheses=settings.mutation_hypotheses,
            waivers=settings.waive,
            fail_under=settings.fail_under,
        ),
        engine=settings.engine if hasattr(os, "fork") else Engine.PLAIN,
        interpreter=f"Python {platform.python_version()}, Behave {version('behave')}, Selenium {version('selenium')}",
        browser=browser_conditions(settings, machine) if machine else None,
        mutation=_policy(settings) if machine and settings.mutation else None,
        model=model,
        contracts=read_contracts(settings.contracts, suite_keys) if settings.contracts else {},
        recordings={},
        config=settings.model_dump(mode="json") | {"mode": mode.value},
    )


def following(started: RunStarted, previous: RunStarted | None) -> RunStarted:
    return started.model_copy(update={"start": previous.start + 1, "run_id": previous.run_id}) if previous else started


def browser_conditions(settings: Settings, machine: Machine) -> BrowserConditions:
    installation, (width, height) = machine.installation, settings.viewport.split("x")
    return BrowserConditions(
        chrome_version=installation.version,
        headless_shell=installation.shell is not None,
        variables=telling_variables(),
        locale=settings.locale,
        viewport=(int(width), int(height)),
        offline=settings.offline,
        timeout=settings.runner_timeout,
        seed=settings.seed,
        stubs=tuple(map(Stub, settings.browser_stubs)),
        headless=settings.headless,
        confined=machine.confinement is not None,
        allowed_ports=machine.confinement.bridged_ports if machine.confinement else (),
    )


def _coverage_method(settings: Settings) -> CoverageMethod:
    if settings.coverage_method != "cdp" and has_istanbul():
        return CoverageMethod.ISTANBUL
    if settings.coverage_method == "istanbul":
        raise InputError(
            "--coverage-method istanbul: Node.js finds no Istanbul from the working folder. "
            "Run `npm install istanbul-lib-instrument` there, or use --coverage-method cdp."
        )
    return CoverageMethod.CDP


def _policy(settings: Settings) -> MutationPolicy:
    return MutationPolicy(
        operators=settings.mutation_operators,
        most=None if settings.max_mutants == "all" else settings.max_mutants,
        most_per_project=None if settings.max_mutants_per_project == "all" else settings.max_mutants_per_project,
        seed=settings.seed,
    )
