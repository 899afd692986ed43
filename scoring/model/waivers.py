"""A waiver accepts a finding. It moves no score, but takes the finding off the list and out of the gates."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from pydantic import Field

from scoring.model.values import Value


class Waiver(Value, extra="forbid", str_strip_whitespace=True):
    finding: str = Field(min_length=1)
    """It is the name of a rule, or a pattern of names."""
    test: str = "*"
    """It is the key of a test or a requirement, with or without its project, or a pattern of keys."""
    reason: str = Field(min_length=1)

    def covers(self, rule: str, key: str) -> bool:
        keys = (key, key.partition("::")[2])
        return fnmatchcase(rule, self.finding) and any(k == self.test or fnmatchcase(k, self.test) for k in keys)


def why_waived(waivers: Iterable[Waiver], rule: str, key: str) -> str | None:
    for waiver in waivers:
        if waiver.covers(rule, key):
            return waiver.reason
    return None
