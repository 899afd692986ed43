"""What all domain types share: they are immutable, and their content can be hashed."""

import hashlib

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(Value):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def digest(*parts: object) -> str:
    """A hash of JSON-like content that is the same on every machine and in every run."""
    return hashlib.sha256(to_json(parts)).hexdigest()[:32]
