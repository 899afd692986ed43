"""Turns settings into all that a run starts with. Bad input is refused here, before anything is written."""

import os
import platform
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import NamedTuple
from uuid import uuid4

from actors.log.events import RunStarted
from actors.log.keys import current_versions
from actors.log.state import State
from actors.log.store import response_name
from actors.work.workers import Machine
from e2eval.errors import InputError
from e2eval.inputs.contracts import read_contracts
from e2eval.inputs.har import read_har
from e2eval.inputs.selection import shard_of
from e2eval.project.inventory import read_inventory
from e2eval.project.machine import browser_conditions, find_cluster, find_machine, reason_to_take_turns
from e2eval.project.model import model_conditions
from e2eval.project.sources import source_policy
from e2eval.run.baselines import read_snapshot
from e2eval.run.history import application_versions, with_history
from e2eval.run.since.base import checkout_of
from e2eval.run.since.start import difference_since, narrowed
from e2eval.runners import reader_of
from e2eval.settings import Settings
from sandbox.coverage.istanbul import has_istanbul
from sandbox.targets import ALL_OPERATORS
from scoring.model.applications import Application
from scoring.model.coverage import CoverageMethod
from scoring.model.extra_work import ExtraWork
from scoring.model.inventory import Inventory
from scoring.model.mutants import MutationPolicy
from scoring.model.recording import Recording
from scoring.model.runs import Engine
from scoring.model.scope import Mode, Scope


class Start(NamedTuple):
    event: RunStarted
    machine: Machine | None
    responses: list[bytes]
    """These are the bodies of the user's recording."""
    notices: list[str]
    workers: int
    snapshots: Mapping[str, Application] = {}
    """The start's jobs use these copies of the applications."""
    takes_pictures: bool = False


def prepare(settings: Settings, inventory: Inventory | None = None, extra_work: Sequence[ExtraWork] = ()) -> Start:
    """Without an inventory, it reads the one that the settings name. Only that one is narrowed by `--since`."""
    if inventory:
        return _start_of(inventory, settings, extra_work)
    inventory = read_inventory(settings)
    if settings.since:
        difference = difference_since(settings.since, settings, inventory)
        start = _start_of(inventory, settings, extra_work)
        event = narrowed(start.event, difference, settings)
        return start._replace(event=event, machine=start.machine if event.inventory.tests else None)
    start = _start_of(inventory, settings, extra_work)
    return start._replace(event=start.event.model_copy(update={"checkout": checkout_of(inventory, settings.output)}))


def _start_of(inventory: Inventory, settings: Settings, extra_work: Sequence[ExtraWork]) -> Start:
    responses: list[bytes] = []
    notices: list[str] = []
    machine = None

    def keep(body: bytes) -> str:
        responses.append(body)
        return response_name(body)

    if inventory.applications:
        machine = find_machine(settings, inventory, notices)
    if machine and settings.executor == "ray" and not settings.dry_run:
        machine = machine._replace(cluster=find_cluster(settings, machine))
    workers = settings.workers
    if machine and workers > 1:
        reason = reason_to_take_turns(machine)
        if reason:
            workers = 1
            notices.append(f"Tests run one at a time, since {reason}.")
    recordings: dict[str, Recording] = {}
    if settings.har:
        recordings, lacking = read_har(settings.har, keep)
        notices += lacking
    inventory = inventory.model_copy(update={"warnings": (*inventory.warnings, *notices)})
    event = start_event(settings, inventory, machine).model_copy(
        update={"recordings": recordings, "inventory": shard_of(inventory, settings), "extra_work": tuple(extra_work)}
    )
    if settings.baseline:
        event = with_history(event, read_snapshot(settings.baseline))
    return Start(event, machine, responses, notices, workers)


def on_snapshots(start: Start, snapshots: Mapping[str, Application]) -> Start:
    """Returns the start with the hashes of the copies, which are what its results will be about."""
    inventory = start.event.inventory
    applications = {
        project_id: application.model_copy(update={"digest": snapshots[project_id].digest})
        for project_id, application in inventory.applications.items()
    }
    inventory = inventory.changed(applications=applications)
    return start._replace(event=start.event.model_copy(update={"inventory": inventory}), snapshots=snapshots)


def with_notices(start: Start, notices: Sequence[str]) -> Start:
    inventory = start.event.inventory
    inventory = inventory.changed(warnings=(*inventory.warnings, *notices))
    event = start.event.model_copy(update={"inventory": inventory})
    return start._replace(event=event, notices=[*start.notices, *notices])


def start_event(settings: Settings, inventory: Inventory, machine: Machine | None) -> RunStarted:
    """Returns the event as it would be for a run's first start."""
    mode = Mode.FULL if machine else Mode.BASIC
    model = model_conditions(settings)
    ours = f"Python {platform.python_version()}, Behave {version('behave')}, Selenium {version('selenium')}"
    suite_keys = {suite.key for suite in inventory.suites}
    return RunStarted(
        start=1,
        versions=current_versions(model),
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
            experiments=settings.experiments,
            waivers=settings.waive,
            fail_under=settings.fail_under,
            is_quick=settings.quick,
            application_versions=application_versions(inventory, settings),
        ),
        engine=settings.engine if hasattr(os, "fork") else Engine.PLAIN,
        interpreter=str(machine.host.interpreter) if machine and machine.host else ours,
        browser=browser_conditions(settings, machine) if machine else None,
        mutation=_policy(settings, inventory) if machine and settings.mutation else None,
        sources=source_policy(settings, inventory, machine) if machine else None,
        model=model,
        contracts=read_contracts(settings.contracts, suite_keys) if settings.contracts else {},
        recordings={},
        config=settings.model_dump(mode="json") | {"mode": mode.value},
    )


def following(started: RunStarted, state: State) -> RunStarted:
    previous = state.started
    if previous is None:
        return started
    epoch = previous.epoch if state.is_unfinished else previous.start + 1
    return started.model_copy(update={"start": previous.start + 1, "epoch": epoch, "run_id": previous.run_id})


def _coverage_method(settings: Settings) -> CoverageMethod:
    if settings.coverage_method != "cdp" and has_istanbul():
        return CoverageMethod.ISTANBUL
    if settings.coverage_method == "istanbul":
        raise InputError(
            "--coverage-method istanbul: Node.js finds no Istanbul from the working folder. "
            "Run `npm install istanbul-lib-instrument` there, or use --coverage-method cdp."
        )
    return CoverageMethod.CDP


def _faults(settings: Settings, inventory: Inventory) -> dict[str, str]:
    first = inventory.tests[0]
    if settings.faults and first.is_record:
        raise InputError("--faults needs a project's own suite or WebTestPilot tasks. Drop it for these tests.")
    return reader_of(first).faults(inventory.tests, settings)


def _policy(settings: Settings, inventory: Inventory) -> MutationPolicy:
    return MutationPolicy(
        operators=settings.mutation_operators,
        most=None if settings.max_mutants == "all" else settings.max_mutants,
        most_per_project=None if settings.max_mutants_per_project == "all" else settings.max_mutants_per_project,
        seed=settings.seed,
        include=settings.mutate_include,
        exclude=settings.mutate_exclude,
        faults=_faults(settings, inventory),
        follows_reach=not (settings.fair_sample or settings.since),
        names_operators=settings.mutation_operators != ALL_OPERATORS,
    )
