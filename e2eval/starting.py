"""From settings to the event that starts a run."""

import os
import platform
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from uuid import uuid4

from actors.events import BrowserConditions, RunStarted
from e2eval.errors import InputError
from e2eval.inputs.contracts import read_contracts
from e2eval.judging import model_conditions
from e2eval.settings import Settings
from sandbox.chrome import Installation, NoBrowserError, find_chrome
from sandbox.coverage.istanbul import has_istanbul
from sandbox.environment import has_a_screen, telling_variables
from scoring.coverage import CoverageMethod
from scoring.experiments import Stub
from scoring.inventory import Inventory
from scoring.mutation.mutants import MutationPolicy
from scoring.report.scope import Mode, Scope
from scoring.runs import Engine


def find_browser(settings: Settings) -> Installation:
    if not settings.headless and not has_a_screen():
        raise InputError("--no-headless needs a screen, and DISPLAY is not set. Run it on a desktop, or drop the flag.")
    try:
        found = find_chrome(chrome=settings.chrome, chromedriver=settings.chromedriver, offline=settings.offline)
    except NoBrowserError as error:
        raise InputError(str(error)) from error
    return found if settings.headless else replace(found, shell=None)


def start_event(settings: Settings, inventory: Inventory, installation: Installation | None) -> RunStarted:
    """As for a run's first start."""
    mode, model = Mode.FULL if installation else Mode.BASIC, model_conditions(settings)
    suite_keys = {suite.key for suite in inventory.suites}
    return RunStarted(
        start=1,
        run_id=uuid4().hex,
        at=datetime.now(UTC),
        inventory=inventory,
        scope=Scope(
            mode=mode,
            stability_runs=settings.stability_runs,
            coverage=_coverage_method(settings) if installation and settings.coverage else None,
            judge=settings.judge,
            model=model.name if model else None,
            review_runs=settings.review_runs,
            mutation_hypotheses=settings.mutation_hypotheses,
        ),
        engine=settings.engine if hasattr(os, "fork") else Engine.PLAIN,
        interpreter=f"Python {platform.python_version()}, Behave {version('behave')}, Selenium {version('selenium')}",
        browser=browser_conditions(settings, installation) if installation else None,
        mutation=_policy(settings) if installation and settings.mutation else None,
        model=model,
        contracts=read_contracts(settings.contracts, suite_keys) if settings.contracts else {},
        config=settings.model_dump(mode="json") | {"mode": mode.value},
    )


def following(started: RunStarted, previous: RunStarted | None) -> RunStarted:
    return started.model_copy(update={"start": previous.start + 1, "run_id": previous.run_id}) if previous else started


def browser_conditions(settings: Settings, installation: Installation) -> BrowserConditions:
    width, height = settings.viewport.split("x")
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
