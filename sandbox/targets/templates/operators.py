"""These operators change the expression of a template's tag, one word at a time or as a whole."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sandbox.targets.templates.tags import PLUMBING, Tag

WORD = re.compile(rb""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[<>=!]=|\*\*|//|[\w.]+|\S""", re.S)
REPLACEMENTS = {
    "comparison": {b"<": b"<=", b"<=": b"<", b">": b">=", b">=": b">", b"==": b"!=", b"!=": b"=="},
    "logical": {b"and": b"or", b"or": b"and"},
    "arithmetic": {b"+": b"-", b"-": b"+", b"*": b"/", b"/": b"*"},
}
OPERATORS = ("template_value", "condition", "numeric_literal", *REPLACEMENTS)


class TagEdit(NamedTuple):
    operator: str
    start: int
    end: int
    """These count from the start of the tag's expression."""
    replacement: bytes

    def applied(self, expression: bytes) -> bytes:
        return expression[: self.start] + self.replacement + expression[self.end :]


def edits_of(tag: Tag) -> Iterator[TagEdit]:
    if PLUMBING.search(tag.expression):
        return
    if tag.kind == "condition":
        yield TagEdit("condition", 0, len(tag.expression), b"True")
        yield TagEdit("condition", 0, len(tag.expression), b"False")
    else:
        yield TagEdit("template_value", 0, len(tag.expression), b'""')
    words = list(WORD.finditer(tag.expression))
    for before, word, after in zip([None, *words], words, [*words[1:], None], strict=False):
        if re.fullmatch(rb"0|[1-9]\d*", word[0]):
            yield TagEdit("numeric_literal", *word.span(), b"%d" % (int(word[0]) + 1))
        if before is None or after is None:
            continue
        is_between_numbers = bool(re.match(rb"[\w)\]]", before[0]) and re.match(rb"[\w(]", after[0]))
        for operator, replacements in REPLACEMENTS.items():
            if word[0] in replacements and (operator != "arithmetic" or is_between_numbers):
                yield TagEdit(operator, *word.span(), replacements[word[0]])
