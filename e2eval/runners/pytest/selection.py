"""Applies `-k`, `-m` and `--deselect` as pytest does."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from cucumber_tag_expressions import TagExpressionError, parse

from e2eval.errors import InputError
from e2eval.runners.pytest.configuration import Configuration
from scoring.runners.pytest.nodes import Node

WORD = re.compile(r"[^\s()]+")
# A mark may be asked for with its arguments, as in `device(name="phone")`.
HAS_ARGUMENTS = re.compile(r"\w=")


def is_selected(node: Node, marks: Collection[str], root: Path, configuration: Configuration) -> bool:
    options = configuration.options
    own_name = str(node._replace(file=(root / node.file).relative_to(configuration.folder).as_posix()))
    if own_name.startswith(tuple(options.deselect)):
        return False
    keywords = [name.lower() for name in (*re.split(r"/|::", own_name), *marks)]
    fits = _holds("-k", options.keywords, lambda word: any(word.lower() in keyword for keyword in keywords))
    return fits and bool(HAS_ARGUMENTS.search(options.marks) or _holds("-m", options.marks, marks.__contains__))


def _holds(flag: str, expression: str, is_true: Callable[[str], bool]) -> bool:
    """The grammar is that of Cucumber's tag expressions."""
    try:
        return bool(parse(expression).evaluate(list(filter(is_true, WORD.findall(expression)))))
    except TagExpressionError as error:
        raise InputError(
            f"pytest's {flag} {expression!r} is no expression. Write it like 'cart and not slow'."
        ) from error
