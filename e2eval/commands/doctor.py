"""Defines the command `e2eval doctor`."""

import re
from pathlib import Path
from typing import Any

from e2eval.commands.base import Exit, Project, settings_of
from e2eval.project.diagnosis import diagnose
from e2eval.reports import wording
from e2eval.settings.flags import takes_settings

TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@takes_settings({}, without=("input",))
def doctor_command(path: Project = Path(), /, **flags: Any) -> Exit:
    """Try the browser, driver, interpreter, application, one test and model, and give the cure for what fails."""
    is_well = True
    for found in diagnose(settings_of({"input": path, **flags}, {})):
        mark = "ok  " if found.is_well else "FAIL"
        if found.is_a_warning:
            mark = "warn"
        print(f"{mark} {found.subject}: {wording.printable(found.text, 1000)}", flush=True)
        if found.server_log.strip():
            print(f"     The server's log:\n{_quoted(found.server_log)}", flush=True)
        if not found.is_well:
            is_well = False
    return Exit.FINISHED if is_well else Exit.GATE_FAILED


def _quoted(log: str) -> str:
    """Returns all lines of the log, indented, and with nothing in them that a terminal would obey."""
    lines = []
    for line in TERMINAL_CODE.sub("", log).expandtabs().strip("\r\n").splitlines():
        harmless = "".join(character if character.isprintable() else " " for character in line)
        lines.append(f"     | {harmless}".rstrip())
    return "\n".join(lines)
