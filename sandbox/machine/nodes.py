"""Runs on a node of a cluster: checks that it is fit for a run, and gives a worker its jobs there."""

import os
import platform
import shutil
import tempfile
from collections.abc import Awaitable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from sandbox import runners
from sandbox.machine.chrome import Installation, find_chrome
from sandbox.machine.confinement import Confinement, confine
from sandbox.machine.environment import variables_that_affect_results
from sandbox.machine.host import Host
from sandbox.machine.installed import Installed, shortcomings
from sandbox.machine.interpreter import examine, lent_package
from sandbox.machine.parcels import Parcel, unpack_folder
from sandbox.machine.ports import listening_ports
from sandbox.machine.worker import Worker
from sandbox.protocol import Chrome, Report

# In each kind of message, one of these names the application's folder.
FOLDER_FIELDS = ("application", "try_application")


class NodeNeeds(NamedTuple):
    offline: bool
    is_confined: bool
    most_megabytes: int
    host: Host | None
    installed: Installed
    readable: tuple[Path, ...]
    """The user lets confined tests read these."""


class NodeFacts(NamedTuple):
    versions: str
    shortcomings: list[str]
    listening_ports: list[int]
    """These are noted before any worker listens."""


def describe_node(needs: NodeNeeds) -> NodeFacts:
    found, _ = _chrome_and_confinement(needs, [])
    ports = listening_ports() if needs.host else []
    return NodeFacts(versions_of(found), list(shortcomings(needs.installed)), ports)


def versions_of(browser: Installation) -> str:
    packages = (f"{name} {version(name)}" for name in ("e2eval", "behave", "selenium"))
    with_or_without = "with" if browser.shell else "without"
    chrome = f"Chrome {browser.version} {with_or_without} its headless shell"
    return ", ".join([chrome, f"Python {platform.python_version()}", *packages])


class NodeWorker:
    """This is the end of a `RemoteWorker` that runs on a node."""

    def __init__(self, chrome: Chrome, needs: NodeNeeds, variables: dict[str, str], outside_ports: list[int]) -> None:
        self._chrome = chrome
        self._needs = needs
        self._outside_ports = outside_ports
        self._worker: Worker | None = None
        self._folder = Path(tempfile.mkdtemp(prefix="e2eval"))
        for name in variables_that_affect_results():
            del os.environ[name]
        os.environ.update(variables)

    async def ask(self, message: Any, parcels: Mapping[str, Awaitable[Parcel | bytes]], patience: float) -> Report:
        if self._worker is None:
            self._worker = self._start()
        for name, reference in parcels.items():
            if (self._folder / name).exists():
                continue
            parcel = await reference
            if isinstance(parcel, bytes):
                (self._folder / name).write_bytes(parcel)
            else:
                unpack_folder(parcel, self._folder / name)
        if isinstance(message, dict):
            message = for_this_node(message, self._folder, self._outside_ports)
        return await self._worker.ask(message, patience=patience)

    async def stop(self) -> None:
        if self._worker:
            await self._worker.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self) -> Worker:
        host = self._needs.host
        readable = [self._folder, *self._needs.readable]
        if host:
            host = replace(host, interpreter=examine(host.interpreter.program, ()))
            readable += [*host.readable, *host.interpreter.paths, lent_package().parent]
        found, confinement = _chrome_and_confinement(self._needs, readable)
        chrome: Chrome = {**self._chrome, "binary": found.binary, "driver": found.driver, "shell": found.shell}
        return Worker(chrome, confinement, self._needs.most_megabytes, host)


def for_this_node(message: dict[str, Any], parcels: Path, outside_ports: list[int]) -> dict[str, Any]:
    """Returns the message with the node's own paths and ports. The parcels that it names lie in that folder."""
    message = message | {field: str(parcels / message[field]) for field in FOLDER_FIELDS if field in message}
    if "watch" not in message:
        return _with_ports(message, outside_ports)
    return message | {
        "responses": str(parcels),
        "runner_folders": list(runners.__path__),
        "watch": _with_ports(message["watch"], outside_ports),
    }


def _with_ports(holder: dict[str, Any], outside_ports: list[int]) -> dict[str, Any]:
    """A job's watch and a build's order both hold the servers' order."""
    guard = holder.get("servers", {}).get("guard")
    if guard is None or guard["has_own_network"]:
        return holder
    return holder | {"servers": holder["servers"] | {"guard": guard | {"outside_ports": outside_ports}}}


def _chrome_and_confinement(needs: NodeNeeds, readable: list[Path]) -> tuple[Installation, Confinement | None]:
    found = find_chrome(chrome=None, chromedriver=None, offline=needs.offline)
    if not needs.is_confined:
        return found, None
    return found, confine(
        found, applications=(), readable=readable, hidden=Path.home(), offline=needs.offline, ports=()
    )
