"""Works out what tests run on: the browser, its confinement, the user's project and the cluster."""

import shutil
from collections.abc import Awaitable, Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import anyio

from actors.log.events import BrowserConditions
from actors.log.store import Store
from actors.work.workers import Machine, Workers, WorkerSource
from e2eval.errors import InputError
from e2eval.project.hosting import PROGRAM, doubts_about, find_host
from e2eval.project.outside_files import outside_files_digest, outside_paths
from e2eval.runners import reader_of
from e2eval.settings import Settings
from sandbox.applications.snapshots import snapshots_in
from sandbox.machine.chrome import Installation, NoBrowserError, find_chrome
from sandbox.machine.confinement import CannotConfineError, Confinement, confine
from sandbox.machine.environment import has_a_screen, screen_paths, variables_that_affect_results
from sandbox.machine.host import Host
from sandbox.machine.installed import installed_here
from sandbox.machine.nodes import NodeNeeds
from sandbox.protocol import Report
from scoring.model.experiments import Stub
from scoring.model.inventory import Inventory
from scoring.model.runs import Cause


def find_machine(settings: Settings, inventory: Inventory, notices: list[str]) -> Machine:
    installation = find_browser(settings, inventory)
    served = inventory.served_application
    host = None
    if served:
        host = find_host(settings, inventory.tests, served)
        notices.extend(doubts_about(host, inventory.tests))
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
        applications = []
        readable = [Store(settings.output).responses, snapshots_in(settings.output), *settings.allow_read]
        if host:
            readable += host.readable
        else:
            applications = [Path(application.folder) for application in inventory.applications.values()]
        if not settings.headless:
            readable += screen_paths()
        return confine(
            found,
            applications=applications,
            hidden=settings.output,
            readable=readable,
            offline=settings.offline,
            ports=dict.fromkeys(filter(None, [*settings.allow_ports, shared_port])),
        )
    except CannotConfineError as error:
        if settings.confine == "on":
            raise InputError(f"--confine on: {error}. Mend that, or use --confine off.") from error
        notices.append(f"Step code runs unconfined, with your rights: {error}.")
        return None


def find_browser(settings: Settings, inventory: Inventory | None = None) -> Installation:
    if not settings.headless and not has_a_screen():
        raise InputError("--no-headless needs a screen, and DISPLAY is not set. Run it on a desktop, or drop the flag.")
    try:
        found = find_chrome(
            chrome=settings.chrome,
            chromedriver=settings.chromedriver,
            offline=settings.offline,
            needs_a_driver=inventory is None or not reader_of(inventory.tests[0]).keeps_a_session,
        )
    except NoBrowserError as error:
        raise InputError(str(error)) from error
    return found if settings.headless else replace(found, shell=None)


def find_cluster(settings: Settings, machine: Machine) -> WorkerSource:
    reason = _why_not_on_a_cluster(settings, machine.host)
    if reason:
        raise InputError(f"--executor ray: {reason}, or drop --executor.")
    if find_spec("ray") is None:
        raise InputError(
            "--executor ray needs Ray. Run `pip install '.[ray]'` in e2eval's checkout, here and on every node."
        )
    from sandbox.machine.cluster import Cluster, UnfitNodeError

    try:
        return Cluster(settings.ray_address, machine.installation, _node_needs(settings, machine))
    except UnfitNodeError as error:
        raise InputError(f"--executor ray: {error}") from error
    except (ConnectionError, ValueError) as error:
        cure = "Run `ray start --head --disable-usage-stats`, or correct --ray-address"
        raise InputError(f"No Ray cluster answers at {settings.ray_address!r}. {cure}.") from error


def _why_not_on_a_cluster(settings: Settings, host: Host | None) -> str | None:
    """Returns the reason with its cure, or None if the run can be made on other machines."""
    if host and host.shares_a_server:
        return (
            "the nodes cannot share a server that is already running. Give --app-command, so that each starts its own"
        )
    if settings.allow_ports:
        return "the nodes cannot reach this machine's ports. Drop --allow-port"
    if not settings.headless:
        return "the nodes have no screen. Drop --no-headless"
    return None


def _node_needs(settings: Settings, machine: Machine) -> NodeNeeds:
    """A node's workers get this machine's PATH, so that the project's commands name the same programs there."""
    host = machine.host
    programs = []
    if host:
        path = host.environment["PATH"]
        host = replace(host, passed={"PATH": path} | host.passed)
        found = (shutil.which(name, path=path) for name in PROGRAM.findall("\n".join(settings.commands)))
        programs = [Path(program) for program in found if program and Path(program).is_absolute()]
    return NodeNeeds(
        offline=settings.offline,
        is_confined=machine.confinement is not None,
        most_megabytes=machine.most_megabytes,
        host=host,
        installed=installed_here(host, programs, outside_paths(settings, host)),
        readable=tuple(path.absolute() for path in settings.allow_read),
    )


def reason_to_take_turns(machine: Machine) -> str | None:
    """Says why the machine's workers cannot run tests side by side, or returns None if they can."""
    host = machine.host
    confinement = machine.confinement
    if host is None:
        return None
    if host.shares_a_server:
        return "they share one server; --app-command gives each worker its own"
    if confinement and confinement.bridged_ports:
        return "they would share the data behind --allow-port"
    if confinement and confinement.has_own_network:
        return None
    if host.hosting["api_command"]:
        return "their API servers would share a port; run --offline and confined"
    if "{port}" in (host.hosting["app_command"] or ""):
        return None
    return "their servers might share a port; put {port} in --app-command, or run --offline and confined"


def browser_conditions(settings: Settings, machine: Machine) -> BrowserConditions:
    installation = machine.installation
    width, height = settings.viewport.split("x")
    return BrowserConditions(
        chrome_version=installation.version,
        headless_shell=installation.shell is not None,
        variables=variables_that_affect_results(),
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
        outside_files=outside_files_digest(settings, machine.host),
    )


def try_out(settings: Settings, machine: Machine, attempt: Callable[[Workers], Awaitable[Report]]) -> Report:
    """Makes the attempt in a worker, as the run would. On a cluster, it has one worker on each node."""
    size = 1
    if machine.cluster and not reason_to_take_turns(machine):
        size = machine.cluster.node_count

    async def in_a_worker() -> Report:
        async with Workers(
            machine, browser_conditions(settings, machine), Store(settings.output), size=size, retries=0
        ) as browsers:
            return await attempt(browsers)

    return anyio.run(in_a_worker)


def require_the_application(settings: Settings, machine: Machine) -> list[str]:
    """Raises InputError unless it starts. Returns what the user should be told."""
    report = try_out(settings, machine, Workers.try_application)
    if report.get("failure"):
        advice = ""
        if report.get("server_log"):
            advice = " `e2eval doctor` shows its whole log."
        raise InputError(why_it_did_not_start(report, settings, machine) + advice)
    return [report["notice"]] if "notice" in report else []


def why_it_did_not_start(report: Report, settings: Settings, machine: Machine) -> str:
    failure = report["failure"]
    assert failure
    if failure["cause"] == Cause.APPLICATION and settings.app_command and machine.confinement:
        return f"{failure['message']} If --confine off helps, see --allow-read and --allow-port."
    return failure["message"]
