"""Finds the expressions in a template's tags, which Jinja and Django write alike."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TAG = re.compile(
    rb"\{#.*?#\}|\{\{[-+]?\s*(?P<value>.*?)\s*[-+]?\}\}|\{%[-+]?\s*(?P<name>\w+)\s*(?P<rest>.*?)\s*[-+]?%\}", re.S
)
# Within these, tags are text or must be plain names.
UNREAD = (b"raw", b"verbatim", b"comment", b"trans", b"blocktrans", b"blocktranslate")
LOOPED = re.compile(rb".+?\sin\s+(.+?)(\s+reversed|\s+recursive|\s+if\s.*)?", re.S)
# Without these a page does not work at all, which says little about a test's checks.
PLUMBING = re.compile(rb"url_for|\bstatic\b|csrf|hidden_tag|\bsuper\b|\bcaller\b|\.media\b")


class Tag(NamedTuple):
    kind: str
    """It is `value`, `condition` or `loop`."""
    start: int
    end: int
    """Its expression lies between these."""
    expression: bytes
    line: int


def tags_in(content: bytes) -> Iterator[Tag]:
    unread_until = None
    for found in TAG.finditer(content):
        name = found["name"]
        if unread_until:
            if name == unread_until:
                unread_until = None
        elif name in UNREAD and re.search(rb"\{%[-+]?\s*end" + name + rb"\b", content[found.end() :]):
            unread_until = b"end" + name
        elif found["value"]:
            yield _tag("value", found.span("value"), content)
        elif name in (b"if", b"elif"):
            yield _tag("condition", found.span("rest"), content)
        elif name == b"for":
            looped = LOOPED.fullmatch(content, *found.span("rest"))
            if looped:
                yield _tag("loop", looped.span(1), content)


def _tag(kind: str, span: tuple[int, int], content: bytes) -> Tag:
    start, end = span
    return Tag(kind, start, end, content[start:end], content.count(b"\n", 0, start) + 1)
