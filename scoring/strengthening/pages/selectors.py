"""Finds CSS selectors that will go on finding an element: by its own name, or by its kind within a named one."""

import re
from collections.abc import Iterator

from scoring.causes.grounding.locators import GENERATED
from scoring.model.observations import SEPARATOR
from scoring.strengthening.pages.page import Page, document_of

ANCHORS = ("data-testid", "data-test-id", "data-test", "id")
PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
ITEMS = ("li", "tr", "option")
TELLING_TAGS = (*ITEMS, "a", "button", "h1", "h2", "h3", "h4", "input", "label", "select", "td", "textarea", "th")
# Frameworks put a whole application into an element with such an id.
ROOTS = ("root", "app", "__next", "__nuxt")
# These classes lay a page out or colour it, and say nothing of what is in it.
LAYOUT = re.compile(
    r"(container|wrapper|content|row|col|card|box|flex|grid)(-.*)?|absolute|block|fixed|inline.*|relative"
    r"|([mp][trblxy]?|[dhwz]|bg|border|font|gap|items|justify|max|min|rounded|space|text)-.+"
)


def has_a_name(place: str, page: Page) -> bool:
    return any(_finds_only(found, place, page) for found in _named(place, page))


def has_named_texts(place: str, page: Page) -> bool:
    return any(has_a_name(str(inner["~place"]), page) for inner in page.elements[place].select("[text]"))


def selectors_for(place: str, page: Page) -> list[str]:
    """Returns selectors that find this element alone, never by position. A list's item needs a name for that."""
    named = [found for found in _named(place, page) if _finds_only(found, place, page)]
    if named or page.elements[place].name in ITEMS:
        return named[:1]
    return [found for found in _by_kind(place, page) if _finds_only(found, place, page)][:2]


def selectors_for_its_like(place: str, page: Page) -> Iterator[str]:
    """Yields selectors for the row of elements, such as a list's items, that this is one of or a part of."""
    selectors = list(_by_kind(place, page))
    if page.is_served:
        selectors = [*(found for found in _named(place, page) if "data-test" in found), *selectors]
        selectors += _of_its_column(place, page)
    for selector in selectors:
        matches = page.select(selector, document_of(place))
        is_item = page.elements[place].name in ITEMS
        if (is_item or len(matches) > 1) and len({match.count(SEPARATOR) for match in matches}) == 1:
            yield selector


def _finds_only(selector: str, place: str, page: Page) -> bool:
    return page.select(selector, document_of(place)) == [place]


def _is_stable(name: str, page: Page) -> bool:
    """Where a server has data, a number in a name may be a record's id."""
    if page.is_served and re.search(r"\d$|[-_]\d+[-_]", name):
        return False
    return bool(PLAIN_NAME.fullmatch(name)) and not GENERATED.search(f"={name}")


def _named(place: str, page: Page) -> Iterator[str]:
    for attribute in (*ANCHORS, "name"):
        name = page.get(place, attribute) or ""
        if _is_stable(name, page):
            yield f"#{name}" if attribute == "id" else f"[{attribute}='{name}']"


def _by_kind(place: str, page: Page) -> Iterator[str]:
    """An element's first class says what it is. Later ones tend to say what state it is in."""
    kinds = [f".{name}" for name in page.classes(place)[:1] if _is_stable(name, page) and not LAYOUT.fullmatch(name)]
    tag = page.elements[place].name
    anchor = _anchor_around(place, page)
    if anchor is None:
        yield from kinds
        return
    by_tag = []
    is_vague = page.is_served and tag not in TELLING_TAGS and (kinds or not page.select(f"{anchor} > {tag}"))
    if (tag != "div" or not kinds) and not is_vague:
        by_tag = [f"{anchor} {tag}", f"{anchor} > {tag}"]
    by_class = [f"{anchor} {kind}" for kind in kinds]
    if tag in ITEMS:
        yield from by_tag + by_class
    else:
        yield from by_class + by_tag


def _of_its_column(place: str, page: Page) -> list[str]:
    if page.elements[place].name != "td":
        return []
    return [f"{_anchor_around(place, page) or 'tbody'} td:nth-child({int(page.get(place, '~position') or 0) + 1})"]


def _anchor_around(place: str, page: Page) -> str | None:
    """Returns the selector of the nearest ancestor that has a name of its own."""
    for ancestor in list(page.lineage(place))[1:]:
        if page.is_served and page.get(ancestor, "id") in ROOTS:
            break
        for selector in _named(ancestor, page):
            if _finds_only(selector, ancestor, page):
                return selector
    return None
