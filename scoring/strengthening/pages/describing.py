"""Chooses the locators for an element. Selenium gets CSS, and Playwright what a user knows the element by."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from scoring.model.observations import SEPARATOR
from scoring.strengthening.pages.finding import find, frames_in
from scoring.strengthening.pages.locators import By, Locator, Part
from scoring.strengthening.pages.page import TOP, Page, document_of
from scoring.strengthening.pages.roles import NAMED_BY_CONTENT, label_of, name_of, role_of
from scoring.strengthening.pages.selectors import ITEMS, selectors_for, selectors_for_its_like

LONGEST_NAME = 60
# A page has one of these for a purpose. That it has only one link or one cell is an accident.
TELLING_ROLES = ("alert", "alertdialog", "dialog", "log", "progressbar", "status", "tabpanel", "timer", "tooltip")
ROLES_OF_ROWS = ("listitem", "option", "row", "columnheader", "tab", "menuitem")
BY_TEST_ID = re.compile(r"\[data-testid='([\w-]+)'\](?: (?!>)(.+))?")


@dataclass(frozen=True)
class Describer:
    page: Page
    own: Sequence[Locator] = ()
    """The suite has written these itself."""

    def one(self, place: str) -> list[Locator]:
        """Returns locators that find this element alone, whatever it shows. The best comes first."""
        document = self._way_to(document_of(place))
        if document is None:
            return []
        selectors = selectors_for(place, self.page)
        if not self.page.is_playwrights:
            return [document.then(Part(By.CSS, selector)) for selector in selectors]
        by_selector = [document.then(*_in_playwrights_terms(selector)) for selector in selectors]
        by_meaning = [document.then(part) for part in self._by_meaning(place)]
        by_test_id = [found for found in by_selector if found.parts[-1].by is By.TEST_ID]
        candidates = (*self.own, *by_test_id, *by_meaning, *by_selector)
        return list(islice((found for found in candidates if find(found, self.page) == [place]), 1))

    def row(self, place: str) -> list[Locator]:
        """Returns locators for the row of elements that this is one of, or a part of."""
        document = self._way_to(document_of(place))
        if document is None:
            return []
        selectors = list(selectors_for_its_like(place, self.page))
        if not self.page.is_playwrights:
            return [document.then(Part(By.CSS, selector)) for selector in selectors]
        role = role_of(place, self.page) or ""
        own = [found for found in self.own if role in ROLES_OF_ROWS or len(find(found, self.page)) > 1]
        by_selector = [document.then(*_in_playwrights_terms(selector)) for selector in selectors]
        by_test_id = [found for found in by_selector if found.parts[-1].by is By.TEST_ID]
        by_role = []
        if role in ROLES_OF_ROWS:
            lists = [found for around in list(self.page.lineage(place))[1:4] for found in self.one(around)]
            by_role = [found.then(Part(By.ROLE, role)) for found in (*lists[:1], document)]
        rows: dict[tuple[str, ...], Locator] = {}
        for locator in (*own, *by_test_id, *by_role, *by_selector):
            found = find(locator, self.page)
            if place in found and len({other.count(SEPARATOR) for other in found}) == 1:
                rows.setdefault(tuple(found), locator)
        return list(rows.values())

    def by_its_words(self, place: str) -> list[Locator]:
        """Returns locators that find the element only while it shows what it does now, if it has no better one."""
        document = self._way_to(document_of(place))
        if document is None or not (self.page.is_playwrights and self.page.is_visible(place)):
            return []
        if any(found in self.own or found.parts[-1].by is not By.CSS for found in self.one(place)):
            return []
        if any(self.page.elements[around].name in ITEMS for around in self.page.lineage(place)) and self.row(place):
            return []  # its words would not say in which row they stand
        role = role_of(place, self.page) or ""
        if role in (*NAMED_BY_CONTENT, "img"):
            part = Part(By.ROLE, role, name_of(place, self.page))
        else:
            part = Part(By.TEXT, text=self.page.content(place) or "")
        if not (2 < len(part.text) <= LONGEST_NAME) or len(self.page.texts_within(place)) > 1:
            return []
        candidates = (document.then(part), document.then(replace(part, is_exact=True)))
        return [found for found in candidates if find(found, self.page) == [place]]

    def _by_meaning(self, place: str) -> Iterator[Part]:
        role = role_of(place, self.page) or ""
        label = label_of(place, self.page)
        if role in TELLING_ROLES:
            yield Part(By.ROLE, role)
        if label and len(label) <= LONGEST_NAME and not re.search(r"\d", label):
            part = (
                Part(By.ROLE, role, label) if role in ("button", "link", "list", "table") else Part(By.LABEL, "", label)
            )
            yield part
            yield replace(part, is_exact=True)

    def _way_to(self, document: str) -> Locator | None:
        """Returns None for a frame that has no name."""
        outer, _, inner = document.rpartition(SEPARATOR)
        if not outer:
            return Locator() if inner == TOP else Locator((Part(By.TAB, inner.removeprefix(f"{TOP} ")),))
        frames = frames_in(outer, self.page)
        frame = next((place for place, held in frames.items() if held == document), None)
        way = self._way_to(outer)
        if frame is None or way is None:
            return None
        selectors = selectors_for(frame, self.page) or (["iframe"] if len(frames) == 1 else [])
        return way.then(Part(By.FRAME, selectors[0])) if selectors else None


def _in_playwrights_terms(selector: str) -> list[Part]:
    found = BY_TEST_ID.fullmatch(selector)
    if found is None:
        return [Part(By.CSS, selector)]
    if found[2]:
        return [Part(By.TEST_ID, found[1]), Part(By.CSS, found[2])]
    return [Part(By.TEST_ID, found[1])]
