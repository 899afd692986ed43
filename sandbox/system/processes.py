"""Ends a process together with all that it started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

# For Popen, which has `process_group` only from Python 3.11.
OWN_GROUP: dict[str, Any] = {} if sys.platform == "win32" else {"preexec_fn": os.setpgrp}


def end_group(leader: int) -> None:
    """The leader must be a process that we started in a group of its own."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
