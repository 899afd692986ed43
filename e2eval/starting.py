"""From settings to the event that starts a run."""

import os
import platform
from datetime import UTC, datetime
from importlib.metadata import version
from uuid import uuid4

from actors.events import BrowserConditions, RunStarted
from e2eval.errors import InputError
from e2eval.inputs.contracts import read_contracts
from e2eval.judging import model_conditions
from e2eval.settings import Settings
from sandbox.chrome import Installation, NoBrowserError, find_chrome
from sandbox.environment import telling_variables
from scoring.inventory import Inventory
from scoring.mutation.mutants import MutationPolicy
from scoring.report.scope import Mode, Scope
from scoring.runs import Engine


def find_browser(settings: Settings) -> Installation:
    try:
        return find_chrome(chrome=settings.chrome, chromedriver=settings.chromedriver, offline=settings.offline)
    except NoBrowserError as error:
        raise InputError(str(error)) from error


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
    )


def _policy(settings: Settings) -> MutationPolicy:
    return MutationPolicy(
        operators=settings.mutation_operators,
        most=None if settings.max_mutants == "all" else settings.max_mutants,
        most_per_project=None if settings.max_mutants_per_project == "all" else settings.max_mutants_per_project,
        seed=settings.seed,
    )
