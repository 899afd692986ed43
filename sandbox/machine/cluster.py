"""Places workers on a Ray cluster. What a job reads travels as a parcel, once to each worker."""

import logging
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, cast

import anyio
import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sandbox.machine.chrome import Installation
from sandbox.machine.environment import variables_that_affect_results
from sandbox.machine.nodes import FOLDER_FIELDS, NodeFacts, NodeNeeds, NodeWorker, describe_node, versions_of
from sandbox.machine.parcels import Parcel, pack_folder
from sandbox.protocol import Chrome, Report, env_error
from scoring.model.values import digest

# For placing a worker and sending it a job's files.
EXTRA_PATIENCE = 60
SECONDS_TO_STOP = 10

Parcels = dict[str, Any]
"""It maps the name of a folder or file to a reference to its contents."""


class Node(NamedTuple):
    node_id: str
    address: str
    outside_ports: list[int]


class UnfitNodeError(Exception):
    """The message names every unfit node, with the cause and the cure."""


class Cluster:
    def __init__(self, address: str, ours: Installation, needs: NodeNeeds) -> None:
        """Raises ConnectionError if there is no cluster at the address. It never starts one."""
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        ray.init(address=address, ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
        self.needs = needs
        self._nodes = _checked_nodes(versions_of(ours), needs)
        self._sent: Parcels = {}

    @property
    def node_count(self) -> int:
        return len(self._nodes)

    def worker(self, chrome: Chrome) -> "RemoteWorker":
        return RemoteWorker(self, chrome)

    def next_node(self) -> Node:
        """Returns the next in turn of the nodes that were checked and are still alive."""
        alive = {node["NodeID"] for node in ray.nodes() if node["Alive"]}
        for _ in range(len(self._nodes)):
            self._nodes = [*self._nodes[1:], self._nodes[0]]
            if self._nodes[0].node_id in alive:
                break
        return self._nodes[0]

    def pack(self, message: dict[str, Any]) -> tuple[dict[str, Any], Parcels]:
        """Returns the message with its folder as the name of a parcel, and all the parcels that it needs."""
        field = next(field for field in FOLDER_FIELDS if field in message)
        # A build changes its folder, so the jobs that follow need another parcel.
        name = digest(message[field], "build" in message)
        if name not in self._sent:
            self._sent[name] = ray.put(self._parcel_of(Path(message[field])))
        recorded = (Path(message["responses"], exchange["body"]) for exchange in message.get("recording", ()))
        bodies = [file for file in recorded if file.exists()]
        for body in bodies:
            if body.name not in self._sent:
                self._sent[body.name] = ray.put(body.read_bytes())
        needed = [name, *(body.name for body in bodies)]
        return message | {field: name}, {each: self._sent[each] for each in needed}

    def _parcel_of(self, folder: Path) -> Parcel:
        host = self.needs.host
        if host is None:
            return pack_folder(folder)
        return pack_folder(folder, linked=host.hosting["linked"], left_out=host.hosting["left_out"])


class RemoteWorker:
    """It acts as a `Worker` does: a node that is lost gives an `env_error`, and the next job is placed anew."""

    def __init__(self, cluster: Cluster, chrome: Chrome) -> None:
        self._cluster = cluster
        self._chrome = chrome
        self._actor: Any = None
        self._address = ""

    async def ask(self, message: object, *, patience: float) -> Report:
        try:
            parcels: Parcels = {}
            if isinstance(message, dict):
                message, parcels = self._cluster.pack(message)
            if self._actor is None:
                self._place()
            with anyio.fail_after(patience + EXTRA_PATIENCE):
                report = cast(Report, await self._actor.ask.remote(message, parcels, patience))
        except (RayError, OSError) as error:
            await self.stop()
            return env_error("runner", f"The worker was lost on the cluster ({type(error).__name__}).")
        failure = report.get("failure")
        if failure and isinstance(message, dict) and "try_application" in message:
            failure["message"] = f"On the node {self._address}: {failure['message']}"
        return report

    async def stop(self) -> None:
        actor = self._actor
        self._actor = None
        if actor is not None:
            with anyio.move_on_after(SECONDS_TO_STOP, shield=True), suppress(RayError):
                await actor.stop.remote()
            ray.kill(actor)

    def _place(self) -> None:
        node = self._cluster.next_node()
        variables = variables_that_affect_results()
        self._address = node.address
        self._actor = _on(node.node_id, NodeWorker).remote(
            self._chrome, self._cluster.needs, variables, node.outside_ports
        )


def _on(node_id: str, work: Any) -> Any:
    """--workers is the limit, so nothing claims Ray's CPUs."""
    return ray.remote(num_cpus=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node_id, soft=False))(work)


def _checked_nodes(ours: str, needs: NodeNeeds) -> list[Node]:
    """Results are keyed by the coordinator's versions, and a node that fails at once would drain the run."""
    asked = [(node, _on(node["NodeID"], describe_node).remote(needs)) for node in ray.nodes() if node["Alive"]]
    nodes = []
    unfit: dict[str, list[str]] = defaultdict(list)
    for node, answer in asked:
        address = node["NodeManagerAddress"]
        try:
            facts: NodeFacts = ray.get(answer, timeout=EXTRA_PATIENCE)
        except RayError as error:
            reason = str(getattr(error, "cause", error)).strip().splitlines()[-1]
            unfit[f"cannot run tests ({reason}). Set it up like this machine."].append(address)
            continue
        if facts.versions != ours:
            unfit[f"has {facts.versions}. Install there what is here: {ours}."].append(address)
        elif facts.shortcomings:
            lacks = ", and ".join(facts.shortcomings)
            unfit[f"{lacks}. Install there what is here, at the same paths."].append(address)
        nodes.append(Node(node["NodeID"], address, facts.listening_ports))
    if unfit:
        raise UnfitNodeError(" ".join(f"{_named(addresses)} {problem}" for problem, addresses in unfit.items()))
    return nodes


def _named(addresses: list[str]) -> str:
    if len(addresses) == 1:
        return f"The node {addresses[0]}"
    return f"Each of the nodes {', '.join(addresses)}"
