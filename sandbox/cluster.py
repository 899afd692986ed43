"""The same workers, placed on a Ray cluster. What a job reads travels by its content's hash, once to each worker."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, cast

import anyio
import ray
from ray.exceptions import RayError

from sandbox.application import files_of
from sandbox.chrome import NoBrowserError, find_chrome
from sandbox.confinement import CannotConfineError, confine
from sandbox.environment import telling_variables
from sandbox.runner.protocol import Chrome, Job, Report, env_error
from sandbox.worker import Worker
from scoring.inventory import Application

# For placing a worker and sending it a job's files.
EXTRA_PATIENCE = 60
SECONDS_TO_STOP = 10

Parcels = dict[str, Any]
"""By the name of a folder or file, a reference to its files' contents."""


class NodeNeeds(NamedTuple):
    chrome_version: str
    is_confined: bool
    most_megabytes: int


class Cluster:
    def __init__(self, address: str, applications: Iterable[Application], needs: NodeNeeds) -> None:
        """Raises ConnectionError if there is none. It never starts one."""
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        ray.init(address=address, ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
        self.needs = needs
        self._digests = {application.folder: application.digest for application in applications}
        self._sent: Parcels = {}

    def worker(self, chrome: Chrome) -> "RemoteWorker":
        return RemoteWorker(self, chrome)

    def pack(self, job: Job) -> tuple[Job, Parcels]:
        """The job with its paths as names of parcels, and those parcels."""
        folder, name = Path(job["application"]), self._digests[job["application"]]
        if name not in self._sent:
            self._sent[name] = ray.put({f"{name}/{file}": (folder / file).read_bytes() for file in files_of(folder)})
        bodies = [file for each in job["recording"] if (file := Path(job["responses"], each["body"])).exists()]
        for body in (body for body in bodies if body.name not in self._sent):
            self._sent[body.name] = ray.put({body.name: body.read_bytes()})
        return {**job, "application": name}, {each: self._sent[each] for each in (name, *(b.name for b in bodies))}


class RemoteWorker:
    """As `Worker`: a node that is lost gives an `env_error`, and the next job is placed anew."""

    def __init__(self, cluster: Cluster, chrome: Chrome) -> None:
        self._cluster, self._chrome = cluster, chrome
        self._node: Any = None

    async def ask(self, message: object, *, patience: float) -> Report:
        try:
            message, parcels = self._cluster.pack(cast(Job, message)) if isinstance(message, dict) else (message, {})
            if self._node is None:  # --workers is the limit, so a worker claims none of Ray's CPUs
                placed = ray.remote(num_cpus=0, scheduling_strategy="SPREAD")(NodeWorker)
                self._node = placed.remote(self._chrome, self._cluster.needs, telling_variables())
            with anyio.fail_after(patience + EXTRA_PATIENCE):
                return cast(Report, await self._node.ask.remote(message, parcels, patience))
        except (RayError, OSError) as error:
            await self.stop()
            return env_error("runner", f"The worker was lost on the cluster ({type(error).__name__}).")

    async def stop(self) -> None:
        node, self._node = self._node, None
        if node is not None:
            with anyio.move_on_after(SECONDS_TO_STOP, shield=True), suppress(RayError):
                await node.stop.remote()
            ray.kill(node)


class NodeWorker:
    """The end that runs on a node."""

    def __init__(self, chrome: Chrome, needs: NodeNeeds, variables: dict[str, str]) -> None:
        self._chrome, self._needs, self._worker = chrome, needs, cast(Worker | None, None)
        self._folder = Path(tempfile.mkdtemp(prefix="e2eval"))
        for name in telling_variables():
            del os.environ[name]
        os.environ.update(variables)

    async def ask(self, message: Any, parcels: Parcels, patience: float) -> Report:
        try:
            self._worker = self._worker or self._start()
        except (NoBrowserError, CannotConfineError) as error:
            return env_error("browser", f"On the node {ray.util.get_node_ip_address()}: {error}")
        for parcel in (parcel for name, parcel in parcels.items() if not (self._folder / name).exists()):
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
        """Results are keyed by the coordinator's browser, so a node's must be the same."""
        offline = self._chrome["offline"]
        found = find_chrome(chrome=None, chromedriver=None, offline=offline)
        if found.version != self._needs.chrome_version or (self._chrome["shell"] and not found.shell):
            raise NoBrowserError(f"Install Chrome {self._needs.chrome_version} as the coordinator has it.")
        chrome: Chrome = {
            **self._chrome,
            "binary": found.binary,
            "driver": found.driver,
            "shell": self._chrome["shell"] and found.shell,
        }
        confinement = None
        if self._needs.is_confined:
            confinement = confine(
                found, applications=(), readable=[self._folder], hidden=Path.home(), offline=offline, ports=()
            )
        return Worker(chrome, confinement, self._needs.most_megabytes, None)
