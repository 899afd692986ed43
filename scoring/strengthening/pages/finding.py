"""Finds a locator's elements on a rebuilt page, much as Playwright would. The proof catches where it differs."""

import re

from scoring.model.observations import SEPARATOR
from scoring.strengthening.pages.locators import By, Locator, Part
from scoring.strengthening.pages.page import TOP, Page, document_of
from scoring.strengthening.pages.roles import label_of, name_of, role_of


def find(locator: Locator, page: Page) -> list[str]:
    if locator not in page.found:
        places = [TOP]
        for part in locator.parts:
            places = _narrowed(places, part, page)
        page.found[locator] = [place for place in places if place in page.elements]
    return page.found[locator]


def frames_in(document: str, page: Page) -> dict[str, str]:
    """Returns the document that each frame holds, by the frame's place."""
    frames = enumerate(page.select("iframe, frame", document), 1)
    return {place: f"{document}{SEPARATOR}frame {number}" for number, place in frames}


def _narrowed(places: list[str], part: Part, page: Page) -> list[str]:
    """The places are those of elements, or of one document."""
    if part.by is By.TAB:
        return [f"{TOP} {part.value}"]
    if part.by is By.NAME or not places:
        return []
    if part.by is By.POSITION:
        return places[int(part.value) :][:1]
    if part.by is By.HAVING_TEXT:
        return [place for place in places if _fits(page.content(place), part)]
    document = document_of(places[0])
    inside = tuple(place + SEPARATOR for place in places)
    found = [place for place in _all_of(part, document, page) if place.startswith(inside)]
    if part.by is By.FRAME:
        return [held for frame, held in frames_in(document, page).items() if frame in found]
    return found


def _all_of(part: Part, document: str, page: Page) -> list[str]:
    if part.by in (By.CSS, By.FRAME):
        return page.select(part.value, document)
    if part.by is By.TEST_ID:
        return page.select(str(part), document)
    places = page.select("*", document)
    if part.by is By.LABEL:
        return [place for place in places if _fits(label_of(place, page), part)]
    if part.by is By.PLACEHOLDER:
        return [place for place in places if _fits(page.get(place, "placeholder"), part)]
    if part.by is By.TEXT:
        having = [place for place in places if " > body" in place and _fits(page.content(place), part)]
        parents = {place.rpartition(SEPARATOR)[0] for place in having}
        return [place for place in having if place not in parents]
    exposed = [place for place in places if role_of(place, page) == part.value and not page.get(place, "~hidden")]
    return [place for place in exposed if not part.text or _fits(name_of(place, page), part)]


def _fits(text: str | None, part: Part) -> bool:
    if not text:
        return False
    if part.is_a_pattern:
        return re.search(part.text, text) is not None
    if part.is_exact:
        return text == part.text
    return part.text.lower() in text.lower()
