"""All domain types are immutable, and their content can be hashed."""

import hashlib
from functools import cache
from typing import Self

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)

    def model_post_init(self, _context: object, /) -> None:
        """Pydantic's note of which fields were given takes half of a large run's memory, and we never ask."""
        object.__setattr__(self, "__pydantic_fields_set__", _all_fields(type(self)))

    def changed(self, **fields: object) -> Self:
        """Returns a copy with those fields. `model_copy` would keep the cached properties of the old ones."""
        return type(self)(**{name: getattr(self, name) for name in _all_fields(type(self))} | fields)


@cache
def _all_fields(kind: type[BaseModel]) -> set[str]:
    return set(kind.model_fields)


class Place(Value):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def digest(*parts: object) -> str:
    """Returns a hash of JSON-like content that is the same on every machine and in every run."""
    return hashlib.sha256(to_json(parts)).hexdigest()[:32]


def storable(text: str) -> str:
    """Spells out each lone surrogate, which UTF-8 cannot hold. Python reads a Latin-1 file name with some."""
    return text.encode(errors="backslashreplace").decode()


def is_storable(text: str) -> bool:
    return storable(text) == text
