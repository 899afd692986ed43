"""What users are told when they must change something."""

from pydantic import ValidationError


class InputError(Exception):
    """Bad input or settings; nothing ran. The message is one line with the place and the cure."""


class CannotWriteError(OSError):
    """The output folder has no room. Finished work is kept; the message says how to go on."""


def first_problem(error: ValidationError) -> tuple[tuple[int | str, ...], str]:
    """Where in the data the first problem lies, and what it is."""
    problem = error.errors()[0]
    return problem["loc"], problem["msg"].removeprefix("Value error, ")
