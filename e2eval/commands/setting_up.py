"""The commands that get a project ready."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import Exit, settings_of
from e2eval.diagnosing import diagnose
from e2eval.flags import takes_settings
from e2eval.initialising import write_settings
from e2eval.reports import wording

Project = Annotated[Path, Parameter(help="A Behave project's folder.")]


def init_command(path: Project = Path(), /) -> Exit:
    """Look at a Behave project, and write its e2eval.toml."""
    file, tests = write_settings(path)
    print(f"Found {wording.tests(len(tests))}, and wrote {file}. Read it, and then try it with `e2eval doctor`.")
    return Exit.FINISHED


@takes_settings({}, without=("input",))
def doctor_command(path: Project = Path(), /, **flags: Any) -> Exit:
    """Try the browser, driver, interpreter, application and model, and give the cure for each that fails."""
    is_well = True
    for found in diagnose(settings_of({"input": path, **flags}, {})):
        print(
            f"{'ok  ' if found.is_well else 'FAIL'} {found.subject}: {wording.printable(found.text, 1000)}", flush=True
        )
        is_well &= found.is_well
    return Exit.FINISHED if is_well else Exit.GATE_FAILED
