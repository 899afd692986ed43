"""Defines what an operator is."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from sandbox.source.scripts import Script

NOTHING = "void 0"
# It starts as a sentence does, or with a value that words follow.
MESSAGE = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]|[^\W\d_a-z] \w|(\d+|\$?\{[^{}]*\}) [^\W\d_]{2}")


@dataclass(frozen=True)
class Edit:
    target: Node
    """This is the expression itself, or a token within it."""
    replacement: str
    suspected_equivalent: str | None = None


@dataclass(frozen=True)
class Operator:
    name: str
    edit: Callable[[Node, Script], Edit | list[Edit] | None]
    """Gets every node, and answers only for one that is an expression."""
    examples: dict[str, str]
    """Each maps code to what becomes of it, with a line for each mutant. The tests run each of them."""

    def edits(self, node: Node, script: Script) -> list[Edit]:
        found = self.edit(node, script)
        if isinstance(found, Edit):
            return [found]
        return found or []


def other_string(content: str) -> str:
    """A message gets other words, since an empty one would fail even a check that asks only for some text."""
    if not content or MESSAGE.match(content):
        return "mutated"
    return ""
