"""Takes apart the names by which pytest knows its tests, and puts them into words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scoring.model.naming import BETWEEN_CAMEL_CASE_WORDS, LONGEST_ID, row_ids, slug

MARKS_A_TEST = re.compile(r"^(tests?)\b|\b(tests?|test case)$")


class Node(NamedTuple):
    """This stands for `tests/test_cart.py::TestCart::test_total[3]`."""

    file: str
    names: tuple[str, ...]
    """These are the classes, and then the function."""
    parameters: str | None = None

    @classmethod
    def parse(cls, text: str | None) -> "Node":
        file, _, name = (text or "").partition("::")
        function, bracket, parameters = name.partition("[")
        return cls(file, tuple(filter(None, function.split("::"))), parameters[:-1] if bracket else None)

    def __str__(self) -> str:
        function = "::".join([self.file, *self.names])
        return function if self.parameters is None else f"{function}[{self.parameters}]"

    @property
    def whole(self) -> "Node":
        """Returns the node of the function, with all its parameters."""
        return self._replace(parameters=None)

    @property
    def title(self) -> str:
        title = ": ".join(filter(None, map(in_words, self.names))) or "::".join(self.names) or self.file
        return title if self.parameters is None else f"{title} [{self.parameters}]"


def in_words(name: str) -> str:
    """Returns `empty cart` for `test_empty_cart` and for `EmptyCartTests`."""
    words = re.sub(f"{BETWEEN_CAMEL_CASE_WORDS}|_+", " ", name).lower().strip()
    return MARKS_A_TEST.sub("", words).strip()


def test_ids_of(nodes: Sequence[Node]) -> list[str]:
    """The nodes are those of one function. The ids come from their words alone, and so survive moved lines."""
    title = nodes[0].whole.title
    if nodes[0].parameters is None:
        return [slug(title)[:LONGEST_ID] or "untitled"] * len(nodes)
    return row_ids(title, [[node.parameters or ""] for node in nodes])
