"""A locator says how to find elements, in terms that each runner can write."""

import re
from dataclasses import dataclass, field
from enum import StrEnum


class By(StrEnum):
    """Most values are the names of Playwright's methods."""

    CSS = "locator"
    TEST_ID = "get_by_test_id"
    ROLE = "get_by_role"
    LABEL = "get_by_label"
    PLACEHOLDER = "get_by_placeholder"
    TEXT = "get_by_text"
    HAVING_TEXT = "filter"
    POSITION = "nth"
    FRAME = "frame_locator"
    TAB = "tab"
    NAME = "name"
    """It finds no element, but names a stored value, a request or the like."""


@dataclass(frozen=True)
class Part:
    by: By
    value: str = ""
    """This is a selector, a test id, a role, a position, a tab or a name."""
    text: str = ""
    """The element, its label or its accessible name holds this text."""
    is_exact: bool = False
    is_a_pattern: bool = False
    written: str = field(default="", compare=False)
    """This is the suite's own code for it, such as `first()`."""

    def __str__(self) -> str:
        if self.by in (By.CSS, By.NAME):
            return self.value
        if self.by is By.TEST_ID:
            return f"[data-testid='{self.value}']"
        kind = "" if self.by is By.ROLE else self.by.name.lower().replace("_", " ")
        return " ".join(filter(None, [kind, self.value, f'"{self.text}"' if self.text else ""]))

    @property
    def names(self) -> list[str]:
        if self.by in (By.CSS, By.TEST_ID):
            return ["".join(found) for found in re.findall(r"[#.]([\w-]+)|='([\w-]+)'", str(self))]
        if self.by is By.NAME:
            return self.value.split()
        return [self.text] if self.text else []


@dataclass(frozen=True)
class Locator:
    """Each part looks within what the one before has found."""

    parts: tuple[Part, ...] = ()

    @classmethod
    def of_css(cls, selector: str) -> "Locator":
        return cls((Part(By.CSS, selector),))

    @classmethod
    def of_name(cls, name: str) -> "Locator":
        return cls((Part(By.NAME, name),))

    def __str__(self) -> str:
        return " ".join(map(str, self.parts))

    def then(self, *parts: Part) -> "Locator":
        return Locator((*self.parts, *parts))

    @property
    def names(self) -> list[str]:
        """Returns the names in it, as a requirement might write them."""
        return [name for part in self.parts for name in part.names]

    @property
    def is_by_its_words(self) -> bool:
        """It finds an element only while that shows a certain text."""
        last = self.parts[-1]
        return bool(last.text) and last.by in (By.TEXT, By.ROLE)
