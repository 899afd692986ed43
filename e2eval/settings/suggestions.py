"""A suggested setting is an entry of the file that `e2eval init` writes."""

import json
from typing import NamedTuple


class SuggestedSetting(NamedTuple):
    why: str
    name: str
    value: object
    is_on: bool = True

    def __str__(self) -> str:
        line = f"{self.name} = {as_toml(self.value)}"
        if not self.is_on:
            line = f"# {line}"
        return f"# {self.why}\n{line}\n"


def as_toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
