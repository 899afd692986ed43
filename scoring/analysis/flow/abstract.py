"""An abstract value holds what is known of a Python value without running the code."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import HOLE, Read, Source
from scoring.model.values import storable


class Known(NamedTuple):
    reads: frozenset[Read] = frozenset()
    """These are the observations that it depends on. With none, it owes nothing to the application."""
    literals: frozenset[str] = frozenset()
    text: str = HOLE
    """This is the value as a string, so far as that is known."""
    locator: str | None = None
    """It is set for an element, a list of elements or a locator tuple. The driver's is empty."""
    many: bool = False
    loose: bool = False
    instance: str | None = None
    """This names the project's own class that the value is, or is an object of."""
    objects: frozenset[int] = frozenset()
    """These are the objects of that class that it may be. The class itself is none of them."""
    containers: frozenset[int] = frozenset()
    """These are the lists, sets and the like that it may be, whatever name they are changed under."""
    timings: frozenset[tuple[Read, int]] = frozenset()
    """Each read comes with how often time had passed before it: in a sleep, a wait, or code that is not in sight."""
    held: frozenset[int] = frozenset()
    """These are the numbers of the checks whose caught failure decides it."""
    functions: "tuple[Callee, ...]" = ()
    """These are the project's own functions that it may be, or may hold."""
    entries: "tuple[tuple[str, Known], ...]" = ()
    """These are the items of a tuple, a list or a dictionary, by position or key, where all are known."""
    fluent: bool = False
    """It is the subject of a fluent assertion, as in `expect(subject)`."""
    is_lazy: bool = False
    """It is one of Playwright's locators, which looks for its element only when it is used."""

    @property
    def is_unknown(self) -> bool:
        """Some of it comes from code that is not in sight."""
        return UNSEEN.reads <= self.reads


@dataclass(eq=False)
class Variables:
    """Holds the variables of one call of a function."""

    variables: dict[str, Known]
    outer: "Variables | None" = None
    """These are the variables of the function in which this one was defined."""

    def holding(self, name: str) -> dict[str, Known] | None:
        """Returns the nearest variables that have this name."""
        if name in self.variables:
            return self.variables
        return self.outer.holding(name) if self.outer else None


@dataclass(frozen=True, eq=False)
class Callee:
    """Stands for one of the project's functions as a value, with all that is bound to it."""

    module: Module
    function: Function | ast.Lambda
    closure: Variables | None = None
    positional: tuple[Known, ...] = ()
    named: Mapping[str, Known] = field(default_factory=dict)
    decorators: tuple[ast.expr, ...] = ()
    """These decorators are still to be applied, from the top down."""


NOTHING = Known()
DRIVER = Known(locator="")
UNSEEN = Known(reads=frozenset({Read(Source.UNKNOWN)}))
CONTEXT = UNSEEN._replace(instance="context")
"""This stands for Behave's context, whatever a function calls it."""


def literal(value: object) -> Known:
    if value is None:
        return NOTHING
    text = storable(str(value))
    return Known(literals=frozenset({text}), text=text)


def instance_of(name: str) -> Known:
    return UNSEEN._replace(instance=name)


def callable_of(
    module: Module, function: Function | ast.Lambda, *bound: Known, closure: Variables | None = None
) -> Known:
    decorators = tuple(getattr(function, "decorator_list", ()))
    return Known(functions=(Callee(module, function, closure, bound, decorators=decorators),))


def join(values: Iterable[Known]) -> Known:
    """Returns a value that may be, or is made from, any of these."""
    found = [value for value in values if value is not NOTHING]
    if not found:
        return NOTHING
    if len(found) == 1:
        return found[0]
    locators = dict.fromkeys(value.locator for value in found if value.locator is not None)
    classes = {value.instance for value in found}
    return Known(
        reads=frozenset().union(*(value.reads for value in found)),
        literals=frozenset().union(*(value.literals for value in found)),
        locator=" | ".join(filter(None, locators))[:500] if locators else None,
        many=any(value.many for value in found),
        loose=any(value.loose for value in found),
        is_lazy=all(value.is_lazy for value in found),
        instance=classes.pop() if len(classes) == 1 else None,
        objects=frozenset().union(*(value.objects for value in found)),
        containers=frozenset().union(*(value.containers for value in found)),
        timings=frozenset().union(*(value.timings for value in found)),
        held=frozenset().union(*(value.held for value in found)),
        functions=tuple(dict.fromkeys(function for value in found for function in value.functions)),
    )


def made_from(*values: Known) -> Known:
    """Returns a new value that is computed from these, and so has neither their text nor their items."""
    return join(values)._replace(text=HOLE, entries=(), fluent=False, is_lazy=False)


def item_of(whole: Known) -> Known:
    return made_from(whole)._replace(many=False)


def depending_on(value: Known, condition: Known) -> Known:
    """Returns the value as it is where the condition decides whether it is used."""
    if condition is NOTHING:
        return value
    return value._replace(
        reads=value.reads | condition.reads,
        literals=value.literals | condition.literals,
        timings=value.timings | condition.timings,
        held=value.held | condition.held,
    )
