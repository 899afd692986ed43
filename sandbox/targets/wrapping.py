"""Puts text around parts of some code."""

from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node


class Wrapping(NamedTuple):
    start: int
    end: int
    before: bytes
    after: bytes = b""

    @classmethod
    def of(cls, node: Node, before: bytes, after: bytes = b"") -> "Wrapping":
        return cls(node.start_byte, _end_of_code(node), before, after)


def _end_of_code(node: Node) -> int:
    """A statement with no semicolon takes in the comment that follows it."""
    parts = [child for child in node.children if child.type != "comment"]
    if parts and node.end_byte == node.children[-1].end_byte:
        return _end_of_code(parts[-1])
    return node.end_byte


def wrapped(code: bytes, wrappings: Iterable[Wrapping]) -> bytes:
    """Of two wrappings around the same text, the one listed first goes outside."""
    insertions = []
    for order, (start, end, before, after) in enumerate(wrappings):
        insertions.append((start, 1, -end, order, before))
        insertions.append((end, 0, -start, -order, after))
    pieces = []
    done = 0
    for position, *_, insertion in sorted(insertions):
        pieces += [code[done:position], insertion]
        done = position
    return b"".join([*pieces, code[done:]])
