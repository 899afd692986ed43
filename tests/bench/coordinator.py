"""How many jobs a second one coordinator sustains: `python -m tests.bench.coordinator ROOT`.

The workers are simulated. They answer at once, with a page of the usual size, so no score here means anything.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import anyio

from e2eval import evaluate
from e2eval.run import start as starting

FACTS = {f"page > html > body > div#item{n} > @text": f"Item {n}" for n in range(150)}
STEPS = [{"type": kind, "text": "A step", "line": n} for n, kind in enumerate(("given", "when", "then"))]


class SimulatedWorkers:
    def __init__(self):
        self.times = []

    def worker(self, _chrome):
        return self

    async def ask(self, job, *, patience):
        await anyio.lowlevel.checkpoint()
        self.times.append(time.monotonic())
        active = job["watch"].get("probes", {}).get("active") if isinstance(job, dict) else None
        reached = list(range(6)) if active is None else [active]
        changes = [FACTS, {"page > html > body > p#total > @text": str(active)}, {}]
        observations = [{"step": step, "changes": new} for step, new in zip(STEPS, changes, strict=True)]
        return {
            "outcome": "pass",
            "toolbar_height": 0,
            "reached": reached,
            "infected": reached,
            "observations": observations,
        }

    async def stop(self):
        pass


def main():
    workers, find_machine = SimulatedWorkers(), starting.find_machine
    simulated = patch.object(starting, "find_machine", lambda *given: find_machine(*given)._replace(cluster=workers))
    with tempfile.TemporaryDirectory() as folder, simulated:
        evaluate(sys.argv[1], output=Path(folder), offline=True, coverage=False, workers=256)
    print(f"{len(workers.times)} jobs, {len(workers.times) / (workers.times[-1] - workers.times[0]):.0f} a second")


if __name__ == "__main__":
    main()
