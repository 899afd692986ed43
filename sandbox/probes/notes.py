"""Reads the worker's order, and tells the worker what happens. A server is killed without notice, so nothing waits."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1]
ORDER: dict[str, Any] = {}
"""It is a `ServerOrder` of `sandbox/protocol.py`."""
if __package__ == "e2eval_probes":
    ORDER = json.loads((FOLDER / "order.json").read_bytes())

_told: set[tuple[str, object]] = set()


def tell(kind: str, value: object) -> bool:
    """Returns whether this is the first time that the process tells it."""
    if (kind, value) in _told:
        return False
    _told.add((kind, value))
    with (FOLDER / "notes.jsonl").open("a") as file:
        file.write(json.dumps([kind, value]) + "\n")
    return True
