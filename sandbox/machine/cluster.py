"""Places workers on a Ray cluster. What a job reads travels by its content's hash, once to each worker."""

import logging
import os
import platform
import shutil
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, cast

import anyio
import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sandbox.applications.files import files_of
from sandbox.machine.chrome import Installation, find_chrome
from sandbox.machine.confinement import Confinement, confine
from sandbox.machine.environment import variables_that_affect_results
from sandbox.machine.worker import Worker
from sandbox.protocol import Chrome, JobOrder, Report, env_error
from scoring.model.values import digest

# For placing a worker and sending it a job's files.
EXTRA_PATIENCE = 60
SECONDS_TO_STOP = 10

Parcels = dict[str, Any]
"""It maps the name of a folder or file to a reference to its files' contents."""


class NodeNeeds(NamedTuple):
    offline: bool
    is_confined: bool
    most_megabytes: int


class UnfitNodeError(Exception):
    """The message has the node, the cause and the cure."""


class Cluster:
    def __init__(self, address: str, ours: Installation, needs: NodeNeeds) -> None:
        """Raises ConnectionError if there is no cluster at the address. It never starts one."""
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        ray.init(address=address, ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
        self.needs = needs
        alive = [node for node in ray.nodes() if node["Alive"]]
        for node in alive:
            _check(node, _versions(ours), needs)
        self._nodes: list[str] = [node["NodeID"] for node in alive]
        self._sent: Parcels = {}

    def worker(self, chrome: Chrome) -> "RemoteWorker":
        return RemoteWorker(self, chrome)

    def next_node(self) -> str:
        """Returns the next in turn of the nodes that were checked and are still alive."""
        alive = {node["NodeID"] for node in ray.nodes() if node["Alive"]}
        self._nodes = [*self._nodes[1:], self._nodes[0]]
        for node in self._nodes:
            if node in alive:
                return node
        return self._nodes[0]

    def pack(self, job: JobOrder) -> tuple[JobOrder, Parcels]:
        """Returns the job with its paths as names of parcels, and those parcels."""
        folder = Path(job["application"])
        name = digest(job["application"])
        if name not in self._sent:
            self._sent[name] = ray.put({f"{name}/{file}": (folder / file).read_bytes() for file in files_of(folder)})
        recorded = (Path(job["responses"], exchange["body"]) for exchange in job["recording"])
        bodies = [file for file in recorded if file.exists()]
        for body in bodies:
            if body.name not in self._sent:
                self._sent[body.name] = ray.put({body.name: body.read_bytes()})
        needed = [name, *(body.name for body in bodies)]
        return {**job, "application": name}, {each: self._sent[each] for each in needed}


class RemoteWorker:
    """It acts as a `Worker` does: a node that is lost gives an `env_error`, and the next job is placed anew."""

    def __init__(self, cluster: Cluster, chrome: Chrome) -> None:
        self._cluster = cluster
        self._chrome = chrome
        self._node: Any = None

    async def ask(self, message: object, *, patience: float) -> Report:
        try:
            parcels: Parcels = {}
            if isinstance(message, dict):
                message, parcels = self._cluster.pack(cast(JobOrder, message))
            if self._node is None:
                placed = _on(self._cluster.next_node(), NodeWorker)
                self._node = placed.remote(self._chrome, self._cluster.needs, variables_that_affect_results())
            with anyio.fail_after(patience + EXTRA_PATIENCE):
                return cast(Report, await self._node.ask.remote(message, parcels, patience))
        except (RayError, OSError) as error:
            await self.stop()
            return env_error("runner", f"The worker was lost on the cluster ({type(error).__name__}).")

    async def stop(self) -> None:
        node = self._node
        self._node = None
        if node is not None:
            with anyio.move_on_after(SECONDS_TO_STOP, shield=True), suppress(RayError):
                await node.stop.remote()
            ray.kill(node)


class NodeWorker:
    """This is the end of a `RemoteWorker` that runs on a node."""

    def __init__(self, chrome: Chrome, needs: NodeNeeds, variables: dict[str, str]) -> None:
        self._chrome = chrome
        self._needs = needs
        self._worker: Worker | None = None
        self._folder = Path(tempfile.mkdtemp(prefix="e2eval"))
        for name in variables_that_affect_results():
            del os.environ[name]
        os.environ.update(variables)

    async def ask(self, message: Any, parcels: Parcels, patience: float) -> Report:
        if self._worker is None:
            self._worker = self._start()
        for name, parcel in parcels.items():
            if (self._folder / name).exists():
                continue
            for file, content in (await parcel).items():
                (self._folder / file).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / file).write_bytes(content)
        if parcels:
            message |= {"application": str(self._folder / message["application"]), "responses": str(self._folder)}
        return await self._worker.ask(message, patience=patience)

    async def stop(self) -> None:
        if self._worker:
            await self._worker.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self) -> Worker:
        found, confinement = _chrome_and_confinement(self._needs, self._folder)
        chrome: Chrome = {**self._chrome, "binary": found.binary, "driver": found.driver, "shell": found.shell}
        return Worker(chrome, confinement, self._needs.most_megabytes, None)


def _on(node_id: str, work: Any) -> Any:
    """--workers is the limit, so nothing claims Ray's CPUs."""
    return ray.remote(num_cpus=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node_id, soft=False))(work)


def _check(node: dict[str, Any], ours: str, needs: NodeNeeds) -> None:
    """Results are keyed by the coordinator's versions, and a node that fails at once would drain the run."""
    name = node["NodeManagerAddress"]
    try:
        theirs = ray.get(_on(node["NodeID"], _describe_node).remote(needs), timeout=EXTRA_PATIENCE)
    except RayError as error:
        reason = str(getattr(error, "cause", error)).strip().splitlines()[-1]
        raise UnfitNodeError(f"the node {name} cannot run tests ({reason}). Set it up like this machine.") from error
    if theirs != ours:
        raise UnfitNodeError(f"the node {name} has {theirs}. Install there what is here: {ours}.")


def _describe_node(needs: NodeNeeds) -> str:
    return _versions(_chrome_and_confinement(needs, Path("/etc"))[0])


def _chrome_and_confinement(needs: NodeNeeds, folder: Path) -> tuple[Installation, Confinement | None]:
    found = find_chrome(chrome=None, chromedriver=None, offline=needs.offline)
    if not needs.is_confined:
        return found, None
    return found, confine(
        found, applications=(), readable=[folder], hidden=Path.home(), offline=needs.offline, ports=()
    )


def _versions(browser: Installation) -> str:
    packages = (f"{name} {version(name)}" for name in ("e2eval", "behave", "selenium"))
    with_or_without = "with" if browser.shell else "without"
    chrome = f"Chrome {browser.version} {with_or_without} its headless shell"
    return ", ".join([chrome, f"Python {platform.python_version()}", *packages])
