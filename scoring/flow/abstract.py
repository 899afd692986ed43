"""What is known of a Python value without running the code."""

from collections.abc import Iterable
from typing import NamedTuple

from scoring.flow.facts import HOLE, Read, Source


class Known(NamedTuple):
    reads: frozenset[Read] = frozenset()
    """The observations that it depends on. With none, it owes nothing to the application."""
    literals: frozenset[str] = frozenset()
    text: str = HOLE
    """As a string, so far as that is known."""
    locator: str | None = None
    """Set for an element, a list of elements or a locator tuple. The driver's is empty."""
    many: bool = False
    loose: bool = False
    instance: str | None = None
    """The project's own class that it is, or is an object of."""


NOTHING = Known()
DRIVER = Known(locator="")
UNSEEN = Known(reads=frozenset({Read(Source.UNKNOWN)}))


def literal(value: object) -> Known:
    return NOTHING if value is None else Known(literals=frozenset({str(value)}), text=str(value))


def instance_of(name: str) -> Known:
    return UNSEEN._replace(instance=name)


def join(values: Iterable[Known]) -> Known:
    """A value that may be, or is made from, any of these."""
    found = [value for value in values if value is not NOTHING]
    if len(found) < 2:
        return found[0] if found else NOTHING
    locators = dict.fromkeys(value.locator for value in found if value.locator is not None)
    return Known(
        reads=frozenset().union(*(value.reads for value in found)),
        literals=frozenset().union(*(value.literals for value in found)),
        locator=" | ".join(filter(None, locators))[:500] if locators else None,
        many=any(value.many for value in found),
        loose=any(value.loose for value in found),
        instance=found[0].instance if found[0].instance == found[-1].instance else None,
    )


def depending_on(value: Known, condition: Known) -> Known:
    """The value, where a branch decides whether it is used."""
    if condition is NOTHING:
        return value
    return value._replace(reads=value.reads | condition.reads, literals=value.literals | condition.literals)
