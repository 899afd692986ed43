"""Makes matchers for the patterns of playwright-bdd's steps: Cucumber expressions and regular expressions."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from scoring.analysis.steps.custom_types import CustomType
from scoring.analysis.steps.matching import CUCUMBER, matcher_for
from scoring.runners.playwright.translation.nodes import REGEX_OF_ANY_CASE, Script, entries_of

NAME_OF_A_GROUP = re.compile(r"(?<=\()\?<\w+>")


def matcher_of(pattern: ast.Constant, types: tuple[CustomType, ...]) -> Any:
    """Returns None for a pattern that Python cannot read. A regular expression may match anywhere in a step."""
    if pattern.kind is None:
        return matcher_for(CUCUMBER, str(pattern.value), types)
    flags = "(?i)" if pattern.kind == REGEX_OF_ANY_CASE else ""
    return matcher_for("re0", f"{flags}.*?(?:{_in_python(pattern)})", ())


def parameter_types_in(script: Script) -> Iterator[CustomType]:
    for call in script.calls:
        if script.called_name(call) in ("defineParameterType", "define_parameter_type") and call.args:
            entries = entries_of(script.constant(call.args[0]))
            name = script.string(entries.get("name", call))
            pattern = script.constant(entries.get("regexp", call))
            if name:
                yield CustomType(name, _in_python(pattern) if isinstance(pattern, ast.Constant) else None)


def _in_python(pattern: ast.Constant) -> str:
    """A step gets its groups by their positions, so their names can go."""
    return NAME_OF_A_GROUP.sub("", str(pattern.value))
