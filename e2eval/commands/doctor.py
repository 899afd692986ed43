"""Defines the command `e2eval doctor`."""

from pathlib import Path
from typing import Any

from e2eval.commands.base import Exit, Project, settings_of
from e2eval.project.diagnosis import diagnose
from e2eval.reports import wording
from e2eval.settings.flags import takes_settings


@takes_settings({}, without=("input",))
def doctor_command(path: Project = Path(), /, **flags: Any) -> Exit:
    """Try the browser, driver, interpreter, application and model, and give the cure for each that fails."""
    is_well = True
    for found in diagnose(settings_of({"input": path, **flags}, {})):
        mark = "ok  " if found.is_well else "FAIL"
        print(f"{mark} {found.subject}: {wording.printable(found.text, 1000)}", flush=True)
        if not found.is_well:
            is_well = False
    return Exit.FINISHED if is_well else Exit.GATE_FAILED
