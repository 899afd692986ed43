"""Chooses among the runners that have tests at a path."""

from contextlib import suppress
from pathlib import Path

from e2eval.errors import InputError
from e2eval.runners import readers
from e2eval.runners.base import FoundTests, NotItsTestsError, Reader
from e2eval.settings import Settings


def find_tests(path: Path, settings: Settings) -> tuple[Reader, FoundTests]:
    """Raises InputError if no runner has any."""
    refusals = []
    asked = _asked(settings)
    for position, reader in enumerate(asked.values()):
        try:
            found = reader.find(path, settings)
        except NotItsTestsError as error:
            refusals.append(error)
            continue
        if found is not None:
            later = list(asked.items())[position + 1 :]
            return reader, found._replace(warnings=[*found.warnings, *_others(reader, later, path, settings)])
    if refusals:
        raise refusals[0]
    if settings.runner:
        raise InputError(f"{path}: there are no {asked[settings.runner].noun} in it. Change --runner, or the path.")
    if path.is_dir() or path.suffix == ".py":
        raise InputError(f"{path}: there is no test in it that e2eval reads. {what_to_give()}")
    raise InputError(f"{path}: not a kind of file that e2eval reads. {what_to_give()}")


def what_to_give() -> str:
    *nouns, last = sorted((reader.noun for reader in readers().values()), key=str.casefold)
    return f"Give a folder of {', '.join(nouns)} or {last}, an E2EDev folder, or a .csv or .jsonl file."


def _asked(settings: Settings) -> dict[str, Reader]:
    known = readers()
    if settings.runner is None:
        return known
    if settings.runner not in known:
        raise InputError(f"--runner cannot be {settings.runner!r}: choose among {', '.join(sorted(known))}.")
    return {settings.runner: known[settings.runner]}


def _others(chosen: Reader, others: list[tuple[str, Reader]], path: Path, settings: Settings) -> list[str]:
    warnings = []
    for name, reader in others:
        with suppress(InputError):  # it will say so once it is chosen
            if found := reader.find(path, settings):
                warnings.append(
                    f"Only the {chosen.noun} were taken. It also has {reader.noun}: {len(found.tests)}. "
                    f"Choose those with --runner {name}."
                )
    return warnings
