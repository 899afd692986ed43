"""Applies `-k`, `-m`, `--deselect` and the paths among pytest's arguments as pytest does."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from cucumber_tag_expressions import TagExpressionError, parse

from e2eval.errors import InputError
from e2eval.runners.pytest.configuration import CHOOSING, Configuration
from scoring.runners.pytest.nodes import Node

WORD = re.compile(r"[^\s()]+")
# A mark may be asked for with its arguments, as in `device(name="phone")`.
HAS_ARGUMENTS = re.compile(r"\w=")


def is_selected(node: Node, marks: Collection[str], root: Path, configuration: Configuration) -> bool:
    options = configuration.options
    file = root / node.file
    own_name = str(node)
    if file.is_relative_to(configuration.folder):
        own_name = str(node._replace(file=file.relative_to(configuration.folder).as_posix()))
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


def paths_among(arguments: Sequence[str], modules: Collection[Path], root: Path) -> list[str]:
    """Returns the arguments that name tests, as `tests/e2e` and `tests/test_cart.py::test_total` do."""
    words = [word.removeprefix("./").rstrip("/") for word in CHOOSING.parse_known_args(arguments)[1] if word]
    return [word for word in words if any(file.is_relative_to(root / Node.parse(word).file) for file in modules)]


def is_among(node: Node, paths: Sequence[str]) -> bool:
    return any(path == "." or re.match(rf"{re.escape(path)}($|/|::|\[)", str(node)) for path in paths)
