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


def launch_parameters(theirs: Message, chrome: Chrome, binary: str, port: int, scratch: Path) -> Message:
    variables = {entry["name"]: entry["value"] for entry in theirs.get("env") or ()} or dict(os.environ)
    variables |= language_variable(chrome) | {"E2EVAL_CHROME": binary}
    ours = {
        "executablePath": binary if sys.platform == "win32" else _wrapper(scratch),
        "args": [*arguments(chrome, theirs.get("args") or []), f"--remote-debugging-port={port}"],
        "headless": chrome["headless"],
        "env": [{"name": name, "value": value} for name, value in variables.items()],
    }
    return {name: value for name, value in theirs.items() if name != "channel"} | ours


def forwarding_variables(chrome: Chrome) -> dict[str, str]:
    """Playwright sends a test's API requests from Node.js, which must reach this worker's own server too."""
    if not chrome["forwarded"]:
        return {}
    required = json.dumps(str(HERE / "forward_ports.cjs"), ensure_ascii=False)
    return {
        "NODE_OPTIONS": f"{os.environ.get('NODE_OPTIONS', '')} --require {required}",
        "E2EVAL_FORWARDED": json.dumps(dict(chrome["forwarded"])),
    }


def _wrapper(scratch: Path) -> str:
    """An installed package's own file may not be executable, so this gives a copy that is."""
    wrapper = scratch / "chrome.sh"
    if not wrapper.exists():
        shutil.copyfile(HERE / "chrome.sh", wrapper)
        wrapper.chmod(0o700)
    return str(wrapper)
