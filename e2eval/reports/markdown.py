"""Renders Markdown from templates. Every value is escaped unless a filter says that it is markup of ours."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from e2eval.reports import change, patches, wording
from scoring.report.fixes import first_fixes
from scoring.scores import formulas

# An underscore inside a word, as in most ids, is plain text already.
SPECIAL = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|(?<=www)\.")


class Markup(str):
    __slots__ = ()


def _escape(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return SPECIAL.sub(r"\\\g<0>", wording.printable(value, 1000))


def _code(value: object) -> Markup:
    """Returns a code span. It is not for tables, where a bar would end the cell."""
    text = wording.printable(value, 120)
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    padding = " " if "`" in text or not text else ""
    return Markup(f"{fence}{padding}{text}{padding}{fence}")


def _prose(text: str) -> Markup:
    parts = []
    for part, is_code in wording.spans(text):
        if is_code and part.strip():  # Markdown drops the spaces at a span's ends, so they stand outside it
            before, _, after = part.partition(part.strip())
            parts += [before, _code(part), after]
        else:
            parts.append(SPECIAL.sub(r"\\\g<0>", part))
    return Markup("".join(parts))


TEMPLATES = Environment(
    loader=PackageLoader("e2eval.reports"),
    undefined=StrictUndefined,
    finalize=_escape,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters |= {"code": _code, "prose": _prose}
TEMPLATES.globals |= {
    "say": wording,
    "change": change,
    "patches": patches,
    "formulas": formulas,
    "first_fixes": first_fixes,
}


def render(name: str, **values: object) -> str:
    return TEMPLATES.get_template(f"{name}.jinja").render(values)
