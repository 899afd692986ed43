"""Finds the files whose names are not UTF-8, and so cannot stand in a key or a report."""

from collections.abc import Sequence
from pathlib import Path

from e2eval.errors import InputError
from scoring.model.naming import name_some
from scoring.model.values import is_storable, storable


def well_named(files: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """Returns the files of tests that can be read, of which there must be one, and a warning about the others."""
    kept = [file for file in files if is_storable(str(file))]
    warnings = about_names(files, "its tests are left out")
    if warnings and not kept:
        raise InputError(warnings[0])
    return kept, warnings


def about_names(files: Sequence[Path], consequence: str) -> list[str]:
    misnamed = [storable(str(file)) for file in files if not is_storable(str(file))]
    if not misnamed:
        return []
    return [f"{name_some(misnamed)}: the path is not UTF-8, so {consequence}. Rename it."]
