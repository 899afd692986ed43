"""Defines the errors that tell users that they must change something."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from bus.log import is_lack_of_room

AGAIN = "give the same command again"


class InputError(Exception):
    """The input or the settings are bad, and nothing ran. The message is one line with the place and the cure."""


class CannotWriteError(OSError):
    """There is no room, or a file of the user's is in the way. Finished work is kept; the message says how to go on."""


@contextmanager
def plain_errors(place: object, way_on: str = AGAIN) -> Iterator[None]:
    """Turns a full disk into CannotWriteError, and takes what is meant for the user out of its exception group."""
    try:
        yield
    except (OSError, BaseExceptionGroup) as raised:
        for error in _members(raised):
            if isinstance(error, InputError | CannotWriteError | KeyboardInterrupt):
                raise error from None
            if is_lack_of_room(error):
                why = getattr(error, "strerror", None) or error
                cure = f"Finished work is kept. Make room, and {way_on}"
                raise CannotWriteError(f"Cannot write to {place}: {why}. {cure}.") from error
        raise


def _members(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _members(member)
    else:
        yield error


def first_problem(error: ValidationError) -> tuple[tuple[int | str, ...], str]:
    """Returns where in the data the first problem lies, and what it is."""
    problem = error.errors()[0]
    return problem["loc"], problem["msg"].removeprefix("Value error, ")
