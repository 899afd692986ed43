"""From settings to all that a run starts with. Bad input is refused here, before anything is written."""

import os
import platform
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import anyio

from actors.browsers import Browsers, Machine, WorkerSource
from actors.events import BrowserConditions, RunStarted
from actors.state import State
from actors.store import Store, response_name
from e2eval.errors import InputError
from e2eval.hosting import doubts_about, find_host
from e2eval.inputs.contracts import read_contracts
from e2eval.inputs.har import read_har
from e2eval.inputs.inventory import read_inventory
from e2eval.inputs.selection import shard_of
from e2eval.inputs.webtestpilot import BUGS_FOLDER, read_faults
from e2eval.judging import model_conditions
from e2eval.settings import Settings
from sandbox.chrome import Installation, NoBrowserError, find_chrome
from sandbox.confinement import CannotConfineError, Confinement, confine
from sandbox.coverage.istanbul import has_istanbul
from sandbox.environment import has_a_screen, screen_paths, telling_variables
from sandbox.host import Host
from sandbox.mutation.operators import SEEDED_FAULT
from sandbox.runner.protocol import Report
from scoring.coverage import CoverageMethod
from scoring.experiments import Stub
from scoring.inventory import Inventory
from scoring.judging.briefs import Judge
from scoring.mutation.mutants import MutationPolicy
from scoring.report.scope import Mode, Scope
from scoring.runs import Cause, Engine


class Start(NamedTuple):
    event: RunStarted
    machine: Machine | None
    responses: list[bytes]
    """The bodies of the user's recording."""
    notices: list[str]
    workers: int


def prepare(settings: Settings, inventory: Inventory | None = None) -> Start:
    """Without an inventory, it reads the one that the settings name."""
    inventory = inventory or read_inventory(settings)
    if settings.shard and any(application.is_served for application in inventory.applications.values()):
        raise InputError(
            "--shard: a served application's source comes from all its tests' runs. Use --workers instead."
        )
    responses, notices, machine = list[bytes](), list[str](), None

    def keep(body: bytes) -> str:
        responses.append(body)
        return response_name(body)

    if inventory.applications:
        machine = find_machine(settings, inventory, notices)
    if machine and settings.executor == "ray" and not settings.dry_run:
        machine = machine._replace(cluster=_cluster(settings, inventory, machine))
    workers = settings.workers
    if (
        machine
        and machine.host
        and workers > 1
        and (reason := _reason_to_take_turns(machine.host, machine.confinement))
    ):
        workers = 1
        notices.append(f"Tests run one at a time, since {reason}.")
    if machine and inventory.tests[0].task and settings.engine is Engine.FAST:
        notices.append("Tasks run on the plain engine, since Playwright drives the browser itself.")
    inventory = inventory.model_copy(update={"warnings": (*inventory.warnings, *notices)})
    recordings = read_har(settings.har, keep) if settings.har else {}
    event = start_event(settings, inventory, machine).model_copy(
        update={"recordings": recordings, "inventory": shard_of(inventory, settings)}
    )
    if machine and machine.host and not settings.dry_run:
        try_out(settings, machine, Browsers.try_application)
    return Start(event, machine, responses, notices, workers)


def _cluster(settings: Settings, inventory: Inventory, machine: Machine) -> WorkerSource:
    if machine.host or not settings.headless or settings.allow_ports:
        raise InputError(
            "--executor ray runs static applications, with no window and no port of this machine. Drop it."
        )
    if find_spec("ray") is None:
        raise InputError("--executor ray needs Ray. Run `pip install 'e2eval[ray]'` here and on every node.")
    from sandbox.cluster import Cluster, NodeNeeds, UnfitNodeError

    needs = NodeNeeds(settings.offline, machine.confinement is not None, machine.most_megabytes)
    try:
        return Cluster(settings.ray_address, inventory.applications.values(), machine.installation, needs)
    except UnfitNodeError as error:
        raise InputError(f"--executor ray: {error}") from error
    except (ConnectionError, ValueError) as error:
        cure = "Run `ray start --head --disable-usage-stats`, or correct --ray-address"
        raise InputError(f"No Ray cluster answers at {settings.ray_address!r}. {cure}.") from error


def try_out(settings: Settings, machine: Machine, attempt: Callable[[Browsers], Awaitable[Report]]) -> None:
    """In a worker, as the run would. Raises InputError."""

    async def in_a_worker() -> Report:
        async with Browsers(
            machine, browser_conditions(settings, machine), Store(settings.output), size=1, retries=0
        ) as browsers:
            return await attempt(browsers)

    if failure := anyio.run(in_a_worker).get("failure"):
        hint = " If it needs what confinement hides, see --allow-read, --allow-port and --env."
        raise InputError(
            failure["message"]
            + hint * bool(machine.confinement and failure["cause"] == Cause.APPLICATION and settings.app_command)
        )


def _reason_to_take_turns(host: Host, confinement: Confinement | None) -> str | None:
    if host.shares_a_server:
        return "they share one server; --app-command gives each worker its own"
    if confinement and confinement.bridged_ports:
        return "they would share the data behind --allow-port"
    if "{port}" in (host.hosting["app_command"] or "") or (confinement and confinement.has_own_network):
        return None
    return "their servers might share a port; put {port} in --app-command, or run --offline and confined"


def find_machine(settings: Settings, inventory: Inventory, notices: list[str]) -> Machine:
    installation = find_browser(settings)
    served = next((found for found in inventory.applications.values() if found.is_served), None)
    host = find_host(settings, inventory.tests, Path(served.folder)) if served else None
    notices += doubts_about(host, inventory.tests) if host else ()
    confinement = _confinement(settings, inventory, installation, host, notices)
    return Machine(installation, confinement, settings.max_test_memory, host)


def _confinement(
    settings: Settings, inventory: Inventory, found: Installation, host: Host | None, notices: list[str]
) -> Confinement | None:
    if settings.confine == "off":
        return None
    shared_port = host.hosting["expected_port"] if host and host.shares_a_server else None
    try:
        if settings.offline and shared_port and shared_port < 1024:
            raise CannotConfineError(
                f"port {shared_port} cannot be reached from a network of its own; serve on one above 1023"
            )
        return confine(
            found,
            applications=[Path(application.folder) for application in inventory.applications.values() if not host],
            hidden=settings.output,
            readable=[
                Store(settings.output).responses,
                *settings.allow_read,
                *(host.readable if host else ()),
                *([] if settings.headless else screen_paths()),
            ],
            offline=settings.offline,
            ports=dict.fromkeys(filter(None, [*settings.allow_ports, shared_port])),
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
    ours = f"Python {platform.python_version()}, Behave {version('behave')}, Selenium {version('selenium')}"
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
            judge=Judge.NONE if inventory.commissions else settings.judge,  # the model writes, and reviews nothing
            model=model.name if model else None,
            review_runs=settings.review_runs,
            mutation_hypotheses=settings.mutation_hypotheses,
            experiments=settings.experiments,
            waivers=settings.waive,
            fail_under=settings.fail_under,
        ),
        engine=settings.engine if hasattr(os, "fork") and not inventory.tests[0].task else Engine.PLAIN,
        interpreter=str(machine.host.interpreter) if machine and machine.host else ours,
        browser=browser_conditions(settings, machine) if machine else None,
        mutation=_policy(settings, inventory) if machine and settings.mutation else None,
        model=model,
        contracts=read_contracts(settings.contracts, suite_keys) if settings.contracts else {},
        recordings={},
        config=settings.model_dump(mode="json") | {"mode": mode.value},
    )


def following(started: RunStarted, state: State) -> RunStarted:
    if (previous := state.started) is None:
        return started
    epoch = previous.epoch if state.is_unfinished else previous.start + 1
    return started.model_copy(update={"start": previous.start + 1, "epoch": epoch, "run_id": previous.run_id})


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
        host=machine.host.digest if machine.host else None,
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


def _faults(settings: Settings, inventory: Inventory) -> dict[str, str]:
    first = inventory.tests[0]
    if settings.faults and first.behave_project.folder is None:
        raise InputError("--faults needs a Behave project or WebTestPilot tasks. Drop it for these tests.")
    usual = Path(first.behave_project.folder or "", BUGS_FOLDER)
    folder = settings.faults or (
        usual if first.task and SEEDED_FAULT in settings.mutation_operators and any(usual.glob("*.js")) else None
    )
    wanted = {f"{test.requirement_id}.js" for test in inventory.tests} if first.task else None
    return read_faults(folder, wanted) if folder else {}


def _policy(settings: Settings, inventory: Inventory) -> MutationPolicy:
    return MutationPolicy(
        operators=settings.mutation_operators,
        most=None if settings.max_mutants == "all" else settings.max_mutants,
        most_per_project=None if settings.max_mutants_per_project == "all" else settings.max_mutants_per_project,
        seed=settings.seed,
        include=settings.mutate_include,
        exclude=settings.mutate_exclude,
        faults=_faults(settings, inventory),
    )
