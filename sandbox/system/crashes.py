"""Keeps what a process of ours said as it crashed. All other output of a worker and its jobs is thrown away."""

import faulthandler
import os
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

LAST_LINES = 8
LONGEST_OUTPUT = 1000


@contextmanager
def noting_a_crash(descriptor: int) -> Iterator[None]:
    """An exception that gets out, or a fatal signal, leaves its traceback there."""
    faulthandler.enable(descriptor, all_threads=False)
    try:
        yield
    except BaseException:
        os.write(descriptor, traceback.format_exc().encode(errors="replace"))
        raise


def how_it_ended(status: int | None, output: bytes) -> str:
    """Describes the end of a process in whole sentences. A negative status is a signal."""
    sentences = []
    if status is not None and status < 0:
        sentences.append(f"It got signal {-status} ({signal.strsignal(-status)}).")
    elif status is not None:
        sentences.append(f"Its exit status was {status}.")
    lines = [line.strip() for line in output.decode(errors="replace").splitlines() if line.strip(" ^~")]
    if lines:
        sentences.append(f"Its last output: {' / '.join(lines[-LAST_LINES:])[-LONGEST_OUTPUT:]}")
    return " ".join(sentences)
