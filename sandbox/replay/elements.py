"""Numbers the elements of one run in the order of their first appearance, so that two runs' answers can be equal."""

import re

from ..drivers.selenium.tab import ELEMENT_ID
from .messages import LookAheadError

NUMBERED_ELEMENT = re.compile(r"e2eval-element-(\d+)")


def name_of(number: int) -> str:
    return f"e2eval-element-{number}"


class Elements:
    def __init__(self) -> None:
        self.count = 0
        self._ids: list[str] = []
        """These are chromedriver's. An element that the page has numbered itself has none until one is needed."""

    @property
    def lack_ids(self) -> bool:
        return len(self._ids) < self.count

    def has_any_of(self, document: tuple[str, str]) -> bool:
        return any(found[:2] == document for found in ELEMENT_ID.findall(" ".join(self._ids)))

    def note_found(self, numbers: list[int]) -> None:
        self.count = max([self.count, *(number + 1 for number in numbers)])

    def give_ids(self, first: int, ids: list[str]) -> None:
        self._ids[first:] = ids

    def with_ids(self, text: str) -> str:
        return NUMBERED_ELEMENT.sub(self._id_of, text)

    def with_numbers(self, text: str) -> str:
        return ELEMENT_ID.sub(self._numbered, text)

    def _id_of(self, found: re.Match[str]) -> str:
        if int(found[1]) >= len(self._ids):
            raise LookAheadError("An element's id is needed, and cannot be had.")
        return self._ids[int(found[1])]

    def _numbered(self, found: re.Match[str]) -> str:
        if self.lack_ids:
            raise LookAheadError("An element may have a number already.")
        if found[0] not in self._ids:
            self._ids.append(found[0])
            self.count += 1
        return name_of(self._ids.index(found[0]))
