"""Measures and mutates the expressions of Jinja and Django templates. `sandbox/probes/engines.py` is the other half."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from jinja2 import Environment, TemplateSyntaxError

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.source.project import OwnProject
from sandbox.targets.templates.base import Switch, Templates
from sandbox.targets.templates.operators import WORD, TagEdit
from sandbox.targets.templates.tags import Tag

JINJA_SUFFIXES = (".j2", ".jinja", ".jinja2")
USE_JINJA = {"jinja2", "flask", "quart", "fastapi", "starlette", "litestar", "aiohttp_jinja2"}


def _engine_of(path: str, project: OwnProject) -> str | None:
    """Braces in any other page may be for a framework in the browser."""
    file = PurePosixPath(path)
    if file.suffix in JINJA_SUFFIXES or (file.suffix in PAGE_SUFFIXES and "jinja2" in file.parts):
        return "jinja" if project.python_packages else None
    if file.suffix not in PAGE_SUFFIXES or "templates" not in file.parts or "static" in file.parts:
        return None
    if "django" in project.python_packages:
        return "django"
    return "jinja" if USE_JINJA & project.python_packages else None


class JinjaTemplates(Templates):
    name = "jinja"

    def owns(self, path: str, project: OwnProject) -> bool:
        return _engine_of(path, project) == self.name

    def can_rewrite(self, tag: Tag) -> bool:
        try:
            Environment(autoescape=True).parse(f"{{{{ ({tag.expression.decode(errors='replace')}) }}}}")
        except TemplateSyntaxError:
            return False
        return True

    def with_counters(self, tag: Tag, probe: int) -> bytes:
        if tag.kind != "condition":
            return b"(e2eval_ran(%d) or (%s))" % (probe, tag.expression)
        return b" (e2eval_ran(%d) or ((%s) and not e2eval_ran(%d)) or e2eval_ran(%d))" % (
            probe,
            tag.expression,
            probe + 1,
            probe + 2,
        )

    def with_switches(self, tag: Tag, switches: Sequence[Switch]) -> bytes:
        cases = [b"(%s) if e2eval_on(%d) else " % (mutated, probe) for probe, mutated in switches]
        return b" (%s(%s))" % (b"".join(cases), tag.expression)


class DjangoTemplates(Templates):
    """Its conditions have no parentheses, so a probe is joined to each of the alternatives between their `or`s."""

    name = "django"

    def owns(self, path: str, project: OwnProject) -> bool:
        return _engine_of(path, project) == self.name

    def can_rewrite(self, tag: Tag) -> bool:
        return b"\n" not in tag.expression

    def can_switch(self, tag: Tag, edit: TagEdit) -> bool:
        if tag.kind == "condition":
            return edit.operator != "arithmetic"
        return edit.operator == "template_value"

    def with_counters(self, tag: Tag, probe: int) -> bytes:
        if tag.kind != "condition":
            return b"%s|e2eval_counted:%d" % (tag.expression, probe)
        holding = [b"%s and not %d|e2eval_ran" % (part, probe + 1) for part in _alternatives(tag.expression)]
        return b" or ".join([b"%d|e2eval_ran" % probe, *holding, b"%d|e2eval_ran" % (probe + 2)])

    def with_switches(self, tag: Tag, switches: Sequence[Switch]) -> bytes:
        if tag.kind != "condition":
            return b"%s|e2eval_blank:%d" % (tag.expression, switches[0][0])
        cases = [
            b"%d|e2eval_on and %s" % (probe, part) for probe, mutated in switches for part in _alternatives(mutated)
        ]
        none_is_on = b"".join(b"not %d|e2eval_on and " % probe for probe, _ in switches)
        return b" or ".join([*cases, *(none_is_on + part for part in _alternatives(tag.expression))])


def _alternatives(condition: bytes) -> list[bytes]:
    marked = WORD.sub(lambda word: b"\n" if word[0] == b"or" else word[0], condition)
    return re.split(rb"\s*\n\s*", marked)
