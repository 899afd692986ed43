"""These operators change what a server sends, for applications that do their work there."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.source.mirroring import TEMPLATES
from sandbox.source.scripts import ApplicationSource, attributes_of, parse_html
from sandbox.source.syntax import parse, walk
from scoring.analysis.script_trees import field, text
from scoring.model.applications import Mirror
from scoring.model.mutants import Mutant, ResponseEdit
from scoring.model.values import digest

OTHER_TEXT = b"Lorem ipsum"
NUMBER = re.compile(rb"(?<![\w#&])\d{1,9}(?!\d)")
UNSEEN = {"link", "meta", "noscript", "script", "style", "template", "svg"}
NAMING_ATTRIBUTES = {"id", "class", "name", "data-testid", "data-test"}
SECRET_KEY = re.compile(r"token|secret|password|session|csrf|key", re.I)
LONGEST_ELEMENT = 400
# An id or a time like these is another in each run, so its mutant would never be delivered.
GENERATED = re.compile(r'"([0-9a-fA-F-]{24,}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+[\w:+-]*)"')
MOST_FIELDS = 200


class ResponseChange(NamedTuple):
    operator: str
    start: int
    end: int
    replacement: bytes
    context: tuple[int, int]
    """This is the span around the change, by whose bytes it is found in a response."""
    words: bytes = b""


def response_mutants(mirror: Mirror, source: ApplicationSource) -> list[Mutant]:
    """What many pages share is one mutant, as it is one place in a template."""
    folder = Path(mirror.folder)
    templates = (folder / TEMPLATES).read_bytes()
    pages = {file: page for file, page in source.contents.items() if file.lower().endswith(PAGE_SUFFIXES)}
    found = []
    for file, page in pages.items():
        found += [_mutant(file, page, None, change, templates) for change in _page_changes(page)]
    for file, request in mirror.requests.items():
        data = (folder / file).read_bytes()
        changes = [ResponseChange("response_failure", 0, 0, b"", (0, 0)), *_json_changes(data)]
        found += [_mutant(file, data, request, change, templates) for change in changes]
    return list({mutant.mutant_id: mutant for mutant in reversed(found)}.values())


def _page_changes(page: bytes) -> Iterator[ResponseChange]:
    for node in walk(parse_html(page), skip=lambda node: _tag_of(node) in UNSEEN):
        start, end = node.byte_range
        if node.type == "text":
            context = _span_with_tags(page, start, end)
            words = page[start:end]
            if re.search(r"[^\W\d_]{2}", text(node)):
                yield ResponseChange("response_text", start, end, OTHER_TEXT, context, words)
            if number := NUMBER.search(words):
                span = start + number.start(), start + number.end()
                yield ResponseChange("response_number", *span, b"%d" % (int(number[0]) + 1), context, words)
        elif node.type == "element" and _is_worth_removing(node):
            yield ResponseChange("response_element", start, end, b"", (start, end), _first_text(node))


def _span_with_tags(page: bytes, start: int, end: int) -> tuple[int, int]:
    """Widens a text's span to the tag before it, and to the `<` of the tag after it."""
    context_start = max(page.rfind(b"<", 0, start), 0)
    next_tag = page.find(b"<", end)
    if next_tag == -1:
        return context_start, end
    return context_start, next_tag + 1


def _first_text(element: Node) -> bytes:
    for part in walk(element):
        if part.type == "text":
            return part.text or b""
    return b""


def _tag_of(node: Node) -> str:
    if node.type.endswith("element") and node.children[0].named_children:
        return text(node.children[0].named_children[0]).lower()
    return ""


def _is_worth_removing(element: Node) -> bool:
    """Says whether the element is small, and is either a row or a leaf with a name."""
    attributes = attributes_of(element.children[0])
    is_leaf = all(child.type != "element" for child in element.children)
    is_named = bool(NAMING_ATTRIBUTES & attributes.keys()) and attributes.get("type") != "hidden"
    is_small = element.end_byte - element.start_byte <= LONGEST_ELEMENT
    return is_small and (_tag_of(element) in ("li", "tr") or (is_leaf and is_named))


def _json_changes(data: bytes) -> Iterator[ResponseChange]:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return
    pairs = [node for node in walk(parse(b"(%s)" % data)) if node.type == "pair"]
    for pair in pairs[:MOST_FIELDS]:
        value = field(pair, "value")
        if not value or SECRET_KEY.search(text(field(pair, "key"))) or GENERATED.fullmatch(text(value)):
            continue
        if other := _other_value(value):
            # Offsets count the opening parenthesis. The character after the value tells 3 from 30.
            yield ResponseChange(
                "response_json", value.start_byte - 1, value.end_byte - 1, other, (pair.start_byte - 1, pair.end_byte)
            )


def _other_value(value: Node) -> bytes | None:
    if value.type == "number":
        return json.dumps(round(json.loads(text(value)) + 1, 9)).encode()
    return {"string": b'"%s"' % OTHER_TEXT, "true": b"false", "false": b"true"}.get(value.type)


def _mutant(file: str, content: bytes, request: str | None, change: ResponseChange, templates: bytes) -> Mutant:
    context_start, context_end = change.context
    fails = change.operator == "response_failure"
    after = content[context_start : change.start] + change.replacement + content[change.end : context_end]
    edit = ResponseEdit(
        request=request,
        before=content[context_start:context_end].decode("latin-1"),
        after=after.decode("latin-1"),
        status=500 if fails else None,
        is_fixed_text=request is None and _is_fixed(change.words, templates),
    )
    return Mutant(
        mutant_id=digest(change.operator, request, edit.before, edit.after)[:12],
        operator=change.operator,
        file=file,
        start=change.start,
        end=change.end,
        line=content.count(b"\n", 0, change.start) + 1,
        original=f"{request}" if fails else content[change.start : change.end].decode(errors="replace"),
        replacement="status 500" if fails else change.replacement.decode(),
        response=edit,
    )


def _is_fixed(words: bytes, templates: bytes) -> bool:
    """With no template to go by, only text with a number in it is taken for data."""
    if re.fullmatch(rb"[\W\d]+", words):  # any template has most small numbers somewhere
        return False
    if templates:
        return words in templates
    return not NUMBER.search(words)
