"""A project's instrumented Python calls this. A worker copies the folder, which is imported as `e2eval_probes`.

It runs in the server's own Python, and so uses only the standard library. `node.cjs` does the same for Node.js.
`sandbox/worker/server_probes.py` is the other half of both.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable

from . import engines, guard
from .notes import ORDER, tell

HOPELESS_TURNS = 5_000_000

_active: int | None = None
_test_thread: int | None = None
_infected: set[int] = set()
_turns = 0


def ran(probe: int) -> None:
    """A server may be a thread of the test's process, so what the test's own thread runs is told apart."""
    is_new = tell("test" if threading.get_ident() == _test_thread else "server", probe)
    if is_new and ORDER["guard"]:
        guard.check_open_sockets()


def branch(condition: object, probe: int) -> bool:
    """Notes the probe if the condition holds, and the next one if it does not."""
    holds = bool(condition)
    ran(probe if holds else probe + 1)
    return holds


def on(probe: int, would_change_nothing: Callable[[], bool] | None = None) -> bool:
    if _active is not None and _active != probe:
        return False
    ran(probe)
    if _active is None and probe not in _infected and not _answer_of(would_change_nothing):
        _infected.add(probe)
        tell("infected", probe)
    return _active == probe and not guard.refused


def turn() -> bool:
    """Ends a `while` loop that a mutant has made endless."""
    global _turns
    _turns += 1
    if _turns > HOPELESS_TURNS and ORDER["is_mutated"]:
        tell("endless_loop", True)
        raise RuntimeError("e2eval stopped an endless loop")
    return True


def _answer_of(question: Callable[[], bool] | None) -> bool:
    try:
        return question is not None and question()
    except Exception:  # noqa: BLE001 - it is the project's code, and a failure is a change
        return False


def _forget_the_test() -> None:
    global _test_thread
    _test_thread = None


def _start() -> None:
    global _active, _test_thread
    _active = ORDER["active"]
    if os.environ.get("E2EVAL_JOB") == str(os.getpid()):
        _test_thread = threading.main_thread().ident
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_forget_the_test)
    tell("process", os.getpid())
    if ORDER["guard"]:
        guard.install()
    engines.install(on, ran)


if __name__ == "e2eval_probes":
    _start()
