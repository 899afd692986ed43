"""Findings that the user accepts. A waiver moves no score: it takes a finding off the list and out of the gates."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from pydantic import Field

from scoring.values import Value


class Waiver(Value, extra="forbid", str_strip_whitespace=True):
    finding: str = Field(min_length=1)
    """The name of a rule, or a pattern of names."""
    test: str = "*"
    """The key of a test or a requirement, or a pattern of keys."""
    reason: str = Field(min_length=1)


def why_waived(waivers: Iterable[Waiver], rule: str, key: str) -> str | None:
    for waiver in waivers:
        if fnmatchcase(rule, waiver.finding) and (key == waiver.test or fnmatchcase(key, waiver.test)):
            return waiver.reason
    return None
