"""Works out the text of a string that is put together from parts."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from itertools import count
from string import Formatter

from scoring.analysis.flow.abstract import NOTHING, Known, join, made_from
from scoring.model.data_flow import HOLE

LONGEST_TEXT = 5000
PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?([-+ #\d.]*[a-z%])")
# In XPath or CSS, a comparison of an element's text, or of an attribute that holds content, with a string.
ASKS_FOR_TEXT = re.compile(
    r"""(?:text\(\)|[(\[ ]\.|\b(?:value|title|alt|placeholder|label|href|src|data-(?!test|cy|qa)[\w-]+)|space\()"""
    r"""[\s)]*[*^$~]?[=,]\s*(?:"([^"]+)"|'([^']+)'|([\w.]+)\])"""
)


def concatenated(parts: Sequence[Known]) -> Known:
    return _with_text(parts, "".join(part.text for part in parts))


def formatted(template: Known, positional: Sequence[Known], named: Mapping[str, Known]) -> Known:
    """Returns the result of `template.format(...)`."""
    parts = [template, *positional, *named.values()]
    values = {str(position): value for position, value in enumerate(positional)} | dict(named)
    positions = count()
    text = ""
    try:
        for before, field, specification, conversion in Formatter().parse(template.text):
            text += before
            if field is not None:
                value = values.get(field or str(next(positions)), NOTHING)
                text += HOLE if specification or conversion else value.text
    except ValueError:
        return made_from(*parts)
    return _with_text(parts, text)


def percent_formatted(template: Known, given: Known) -> Known:
    """Returns the result of `template % given`."""
    values = dict(given.entries) or {"0": given}
    positions = count()

    def filled(field: re.Match[str]) -> str:
        if field[2] == "%":
            return "%"
        value = values.get(field[1] or str(next(positions)), NOTHING)
        return value.text if field[2] in ("s", "d") else HOLE

    return _with_text([template, given], PERCENT_FIELD.sub(filled, template.text))


def joined(separator: Known, items: Known) -> Known:
    """Returns the result of `separator.join(items)`, for items that are all known."""
    return _with_text([separator, items], separator.text.join(item.text for _, item in items.entries))


def dedented(text: Known) -> Known:
    return text._replace(text=textwrap.dedent(text.text))


def texts_asked_by(locator: str) -> frozenset[str]:
    """Returns the content that an element must have for this locator to find it."""
    return frozenset("".join(groups) for groups in ASKS_FOR_TEXT.findall(locator))


def _with_text(parts: Sequence[Known], text: str) -> Known:
    whole = join(parts)._replace(text=text[:LONGEST_TEXT], entries=(), many=False)
    if HOLE in text:
        return whole
    return whole._replace(literals=whole.literals | {whole.text})
