"""Tells a worker's instrumented servers which mutant is on, and hears what they ran. See `sandbox/probes/`.

A process reads its order once. So a job whose order matters must start with no process that has read another.
"""

import json
import os
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

from ..protocol import PROBES_FOLDER, PROBES_PACKAGE, Report, ServerOrder

NOTES = "notes.jsonl"


class ServerProbes:
    def __init__(self, worker_folder: Path) -> None:
        self._folder = worker_folder / PROBES_FOLDER
        self._notes = self._folder / NOTES
        self._order: ServerOrder | None = None
        self._node_options = os.environ.get("NODE_OPTIONS", "")

    def needs_new_servers(self, order: ServerOrder | None) -> bool:
        follows_a_mutant = self._order is not None and self._order["is_mutated"]
        return follows_a_mutant or (order is not None and order["is_heard"])

    def readers(self) -> list[int]:
        """Returns the processes that have read an order, and are still there."""
        return [process_id for process_id in self._heard()["process"] if _is_alive(process_id)]

    def give(self, order: ServerOrder | None) -> None:
        """Call it before the servers start. None stands for a job on the unchanged project."""
        self._order = order
        if order is None:
            os.environ["NODE_OPTIONS"] = self._node_options
            return
        package = self._folder / PROBES_PACKAGE
        if not package.exists():
            ours = Path(__file__).parents[1] / "probes"
            shutil.copytree(ours, package, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("__pycache__"))
            package.chmod(0o700)
        os.environ["NODE_OPTIONS"] = f"{self._node_options} --require {json.dumps(str(package / 'node.cjs'))}"
        (self._folder / "order.json").write_text(json.dumps(order))
        if order["is_heard"]:
            self._notes.write_bytes(b"")

    def report(self) -> Report:
        if self._order is None or not self._order["is_heard"]:
            return {}
        heard = self._heard()
        found = Report(
            on_server=sorted(heard["server"]),
            in_test=sorted(heard["test"]),
            in_action_on_server=sorted(heard["server"] - heard["set-up"]),
            infected_on_server=sorted(heard["infected"]),
            contacts=sorted(heard["contact"]),
        )
        if heard["endless_loop"]:
            message = "A loop in the server would never end."
            found |= Report(outcome="timeout", failure={"cause": "endless_loop", "message": message})
        return found

    def _heard(self) -> defaultdict[str, set[Any]]:
        heard = defaultdict(set)
        if self._notes.exists():
            for line in self._notes.read_text().split("\n")[:-1]:
                kind, value = json.loads(line)
                heard[kind].add(value)
                if kind == "action":
                    heard["set-up"] = set(heard["server"])
        return heard


def note_the_action(worker_folder: Path) -> None:
    """Marks the place among the servers' notes at which the test's set-up has ended."""
    notes = worker_folder / PROBES_FOLDER / NOTES
    if notes.exists():
        with notes.open("a") as file:
            file.write(json.dumps(["action", True]) + "\n")


def without_a_mutant(order: ServerOrder | None) -> ServerOrder | None:
    """Returns an order under which the same copy runs as the unchanged project does."""
    if order is None:
        return None
    return ServerOrder(active=None, is_mutated=False, is_heard=False, targets=order["targets"], guard=None)


def _is_alive(process_id: int) -> bool:
    try:
        os.getpgid(process_id)
    except OSError:
        return False
    return True
