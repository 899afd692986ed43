"""Turns Playwright's request for Chromium into one for our Chrome, with a port for our own DevTools connection."""

import json
import os
import shutil
import sys
from pathlib import Path

from ...browser.devtools import Message
from ...browser.flags import arguments
from ...protocol import Chrome, language_variable

HERE = Path(__file__).parent
OF_ONE_JOB = ("E2EVAL_JOB", "NODE_OPTIONS", "PYTEST_")


def launch_parameters(theirs: Message, chrome: Chrome, binary: str, port: int, scratch: Path) -> Message:
    """Chrome has the scratch folder for its home. Its other variables are the same in every job, or the test's own."""
    variables = {entry["name"]: entry["value"] for entry in theirs.get("env") or ()}
    if not variables:
        variables = {name: value for name, value in os.environ.items() if not name.startswith(OF_ONE_JOB)}
        variables |= {"HOME": str(scratch), "TMPDIR": str(scratch)}
    variables |= language_variable(chrome) | {"E2EVAL_CHROME": binary}
    ours = {
        "executablePath": binary if sys.platform == "win32" else _wrapper(scratch),
        "args": [*arguments(chrome, theirs.get("args") or []), f"--remote-debugging-port={port}"],
        "headless": chrome["headless"],
        "env": [{"name": name, "value": value} for name, value in variables.items()],
    }
    return {name: value for name, value in theirs.items() if name != "channel"} | ours


def node_variables(chrome: Chrome, *, ends_waits: bool) -> dict[str, str]:
    """Returns the variables that bring our scripts into Playwright's Node.js process, and no server's probes."""
    scripts = []
    variables = {}
    if chrome["forwarded"]:  # it sends a test's API requests, which must reach this worker's own server too
        scripts.append("forward_ports.cjs")
        variables["E2EVAL_FORWARDED"] = json.dumps(dict(chrome["forwarded"]))
    if ends_waits:
        scripts.append("give_up.cjs")
    return variables | {"NODE_OPTIONS": " ".join(option_to_require(HERE / script) for script in scripts)}


def option_to_require(script: Path) -> str:
    return f"--require {json.dumps(str(script), ensure_ascii=False)}"


def _wrapper(scratch: Path) -> str:
    """An installed package's own file may not be executable, so this gives a copy that is."""
    wrapper = scratch / "chrome.sh"
    if not wrapper.exists():
        shutil.copyfile(HERE / "chrome.sh", wrapper)
        wrapper.chmod(0o700)
    return str(wrapper)
