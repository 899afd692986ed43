"""Ends processes that left their group, as a daemon does, and so would outlive that group.

On Linux a worker adopts each orphan among its descendants. So whatever it started, at any remove, becomes a child of
its own, which it can end by its id. Elsewhere it has no such children, and
`sandbox/machine/descendants.py` does what it can.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def children() -> set[int]:
    """Returns the ids of this process's children. It must have only one thread."""
    if sys.platform != "linux":
        return set()
    with suppress(OSError):
        return set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()))
    found = set()
    for status in Path("/proc").glob("[0-9]*/stat"):  # not every kernel keeps that list
        with suppress(OSError):
            _state, parent, *_ = status.read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                found.add(int(status.parent.name))
    return found


def end_children(*, spared: set[int]) -> None:
    """Ends all other children, and then those that they leave to us in turn."""
    spared = set(spared)
    while remaining := children() - spared:
        for child in remaining:
            try:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
            except OSError:  # it runs as another user
                spared.add(child)


def forget_ended_children() -> None:
    """Nobody else waits for an adopted process, so each would stay a zombie."""
    for child in children():
        with suppress(OSError):
            os.waitpid(child, os.WNOHANG)
