"""Numbers the elements of one run in the order of their first appearance, so that two runs' answers can be equal."""

import re

from ..drivers.selenium.tab import ELEMENT_ID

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

    def note_found(self, numbers: list[int]) -> None:
        self.count = max([self.count, *(number + 1 for number in numbers)])

    def give_ids(self, first: int, ids: list[str]) -> None:
        self._ids[first:] = ids

    def with_ids(self, text: str) -> str:
        return NUMBERED_ELEMENT.sub(lambda found: self._ids[int(found[1])], text)

    def with_numbers(self, text: str) -> str:
        return ELEMENT_ID.sub(self._numbered, text)

    def _numbered(self, found: re.Match[str]) -> str:
        if found[0] not in self._ids:
            self._ids.append(found[0])
            self.count += 1
        return name_of(self._ids.index(found[0]))
