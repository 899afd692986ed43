"""Finds each runner's tests. Each folder here is one runner, and has a `READER`."""

from importlib import import_module
from pkgutil import iter_modules

from e2eval.runners.base import Reader
from scoring.model.inventory import Test


def readers() -> dict[str, Reader]:
    """Returns all readers by their runners' names, in the order in which they are asked."""
    found = {folder.name: _named(folder.name) for folder in iter_modules(__path__) if folder.ispkg}
    return dict(sorted(found.items(), key=lambda entry: entry[1].precedence))


def reader_of(test: Test) -> Reader:
    return _named(test.runner)


def _named(runner: str) -> Reader:
    reader: Reader = import_module(f"{__name__}.{runner}").READER
    return reader
