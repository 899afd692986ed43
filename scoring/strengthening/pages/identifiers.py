"""Tells whether an answer holds an id. Each of our runs starts from the same data, so an id looks steady here."""

import re
from collections.abc import Sequence

from scoring.model.naming import BETWEEN_CAMEL_CASE_WORDS
from scoring.strengthening.pages.numbers import naming_numbers
from scoring.strengthening.pages.page import Page
from scoring.strengthening.pages.queries import Aspect, Query, texts_in
from scoring.strengthening.pages.roles import heading_of, label_of

GENERATED = re.compile(r"\b(?=[a-f]*\d)[a-f\d]{8,}\b|\b(?=\w*\d)(?=\w*[a-z])\w{16,}\b", re.IGNORECASE)
MEANS_AN_ID = re.compile(r"(^|[^a-z])(ids?|pk|ref|reference|uuid|rowid)($|[^a-z])|^#$")
NUMBER_IN_AN_ADDRESS = re.compile(r"(?:/|(?:id|pk)=)(\d+)(?![\w.-])", re.IGNORECASE)
NUMBER = re.compile(r"(?<![\w.,$-])\d+(?![\w%]|[.,]\d)")


def holds_an_id(query: Query, page: Page, own_code: str) -> bool:
    """What the test's own code spells out is its data."""
    texts = [*texts_in(query.ask(page)), *(part.text for part in query.locator.parts if not part.written)]
    if query.aspect is Aspect.REQUEST:
        texts.append(query.selector)
    if any(found not in own_code for text in texts for found in (*GENERATED.findall(text), *naming_numbers(text))):
        return True
    if query.aspect in (Aspect.URL, Aspect.REQUEST) and any(map(NUMBER_IN_AN_ADDRESS.search, texts)):
        return True
    if not any(map(NUMBER.search, texts)):
        return False
    if MEANS_AN_ID.search(query.detail) or _are_a_sequence(texts_in(query.ask(page))):
        return True
    inner = (found for place in query.places(page) for found in page.elements[place].select("[text]"))
    return any(_shows_an_id(place, page) for place in (*query.places(page), *(str(one["~place"]) for one in inner)))


def _are_a_sequence(texts: Sequence[str]) -> bool:
    numbers = sorted(int(text) for text in texts if text.isdecimal())
    return len(numbers) == len(texts) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _shows_an_id(place: str, page: Page) -> bool:
    """The element says so by its own names, its label or its column's heading, or it links to its own number."""
    value = page.get(place, "text") or page.get(place, "value") or ""
    if not NUMBER.search(value):
        return False
    names = [label_of(place, page)]
    for around in list(page.lineage(place))[:2]:
        names += [page.get(around, name) or "" for name in ("id", "name", "class", "data-testid")]
        names.append(heading_of(around, page))
    is_named = any(MEANS_AN_ID.search(re.sub(BETWEEN_CAMEL_CASE_WORDS, " ", name).lower()) for name in names)
    return is_named or value in NUMBER_IN_AN_ADDRESS.findall(page.get(place, "href") or "")
