"""Defines the command `e2eval init`."""

from pathlib import Path

from e2eval.commands.base import Exit, Project
from e2eval.project.first_settings import write_settings
from e2eval.reports import wording


def init_command(path: Project = Path(), /) -> Exit:
    """Look at a Behave or pytest project, and write its e2eval.toml."""
    file, tests = write_settings(path)
    print(f"Found {wording.tests(len(tests))}, and wrote {file}. Read it, and then try it with `e2eval doctor`.")
    return Exit.FINISHED
