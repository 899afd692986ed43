"""Tells a worker's instrumented servers which mutant is on, and hears what they ran. See `sandbox/probes/`.

A process reads its order once. So a job whose order matters must start with no process that has read another. The
exception is a follower: a development server on Node.js that reads each new order, where the worker allows that.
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
    def __init__(self, worker_folder: Path, *, allows_followers: bool = False) -> None:
        self._allows_followers = allows_followers
        self._orders_given = 0
        self._run_at_load: dict[int, set[int]] = {}
        """It maps each follower to the probes that ran as it loaded its modules."""
        self._folder = worker_folder / PROBES_FOLDER
        self._notes = self._folder / NOTES
        self._order: ServerOrder | None = None
        self._node_options = os.environ.get("NODE_OPTIONS", "")

    def needs_new_servers(self, order: ServerOrder | None) -> bool:
        follows_a_mutant = self._order is not None and self._order["is_mutated"]
        return follows_a_mutant or (order is not None and order["is_heard"])

    def readers(self, order: ServerOrder | None) -> list[int]:
        """Returns the processes that are still there, and cannot take that order after the last."""
        process_ids = self._heard()["process"]
        mutants = {one["active"] for one in (self._order, order) if one and one["is_mutated"]}
        process_ids |= {follower for follower, probes in self._run_at_load.items() if probes & mutants}
        return list(filter(_is_alive, process_ids))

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
        self._orders_given += 1
        draft = self._folder / "order.draft"  # a follower may read it at any time
        draft.write_text(json.dumps({**order, "number": self._orders_given, "may_be_followed": self._allows_followers}))
        self._heard()
        draft.replace(self._folder / "order.json")
        if order["is_heard"]:
            self._notes.write_bytes(b"")

    def report(self) -> Report:
        if self._order is None or not self._order["is_heard"]:
            return {}
        heard = self._heard()
        if self._order["active"] is None:  # a new server would have run these for this job
            at_load = {probe for probes in self._run_at_load.values() for probe in probes}
            for kind in ("server", "infected", "set-up"):
                heard[kind] |= at_load
        found = Report(
            on_server=sorted(heard["server"]),
            in_test=sorted(heard["test"]),
            in_action_on_server=sorted(heard["server"] - heard["set-up"]),
            infected_on_server=sorted(heard["infected"]),
            contacts=sorted(heard["contact"]),
        )
        if self._order["is_mutated"] and heard["server"] and heard["follower"]:
            found["has_mutated_a_follower"] = True
        if heard["endless_loop"]:
            message = "A loop in the server would never end."
            found |= Report(outcome="timeout", failure={"cause": "endless_loop", "message": message})
        return found

    def _heard(self) -> defaultdict[str, set[Any]]:
        """Also keeps what followers ran as they loaded, since the notes are cleared for each job."""
        heard = defaultdict(set)
        self._run_at_load = {follower: probes for follower, probes in self._run_at_load.items() if _is_alive(follower)}
        if self._notes.exists():
            for line in self._notes.read_text().split("\n")[:-1]:
                kind, value = json.loads(line)
                if kind == "at_load":
                    self._run_at_load.setdefault(value[0], set()).add(value[1])
                else:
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
