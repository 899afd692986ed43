"""Rebuilds a page at one moment from an inspection's facts, and finds stable selectors for its elements."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from bs4 import BeautifulSoup, Tag
from soupsieve import SelectorSyntaxError

from scoring.causes.grounding.locators import GENERATED
from scoring.model.observations import SEPARATOR, Facts

ROOT = f"page{SEPARATOR}html"
REQUESTS = "requests > "
DIALOGS = "dialogs > "
LOCATION = "page > @location"
TIMERS_SET = f"{ROOT} > @~timers"
ANCHORS = ("data-testid", "data-test-id", "data-test", "id")
PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
ITEMS = ("li", "tr", "option")
# These classes lay a page out, and say nothing of what is in it.
LAYOUT = re.compile(r"(container|wrapper|content|row|col|card|box|flex|grid)(-.*)?")
# These hold a page rather than a result.
WHOLE_PAGE = ("html", "head", "body", "main")


def split_fact(fact: str) -> tuple[str, str]:
    """Returns the fact's place and its property."""
    place, _, name = fact.rpartition(f"{SEPARATOR}@")
    return place, name


def are_nested(ours: Iterable[str], theirs: Collection[str]) -> bool:
    """Tells whether some place of ours is one of theirs, lies within one, or holds one."""
    return any(a == b or a.startswith(b + SEPARATOR) or b.startswith(a + SEPARATOR) for a in ours for b in theirs)


def _is_stable(name: str) -> bool:
    return bool(PLAIN_NAME.fullmatch(name)) and not GENERATED.search(f"={name}")


class Page:
    """A page is the first tab's top frame. An element goes by its place."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._selected: dict[str, list[str]] = {}

    def get(self, place: str, name: str) -> str | None:
        return self.facts.get(f"{place}{SEPARATOR}@{name}")

    def classes(self, place: str) -> list[str]:
        return (self.get(place, "class") or "").split()

    @cached_property
    def elements(self) -> dict[str, Tag]:
        properties: dict[str, dict[str, str]] = {}
        for fact, value in self.facts.items():
            if value is not None and fact.startswith(ROOT):
                place, name = split_fact(fact)
                properties.setdefault(place, {})[name] = value
        found: dict[str, Tag] = {}
        for place in sorted(properties, key=lambda p: (p.count(SEPARATOR), int(properties[p].get("~position", 0)))):
            parent, _, name = place.rpartition(SEPARATOR)
            found[place] = self._soup.new_tag(re.split(r"[#\[ ]", name)[0], attrs=properties[place] | {"~place": place})
            found.get(parent, self._soup).append(found[place])
        return found

    @cached_property
    def _soup(self) -> BeautifulSoup:
        return BeautifulSoup("", "html.parser")

    def select(self, selector: str) -> list[str]:
        if selector not in self._selected:
            try:
                matches = self._soup.select(selector) if self.elements else []
            except (SelectorSyntaxError, NotImplementedError):
                matches = []
            self._selected[selector] = [str(element["~place"]) for element in matches]
        return self._selected[selector]

    def lineage(self, place: str) -> Iterator[str]:
        """Yields the element and its ancestors, short of those that hold the whole page."""
        while place in self.elements and self.elements[place].name not in WHOLE_PAGE:
            yield place
            place = place.rpartition(SEPARATOR)[0]

    def texts_within(self, place: str) -> list[str]:
        element = self.elements[place]
        return [str(inner["text"]) for inner in (element, *element.find_all()) if inner.has_attr("text")]

    def has_a_name(self, place: str) -> bool:
        return any(self.select(found) == [place] for found in self._named(place))

    def has_named_texts(self, place: str) -> bool:
        return any(self.has_a_name(str(inner["~place"])) for inner in self.elements[place].select("[text]"))

    def selectors_for(self, place: str) -> list[str]:
        """Returns selectors that find this element alone, never by position. A list's item needs a name for that."""
        named = [found for found in self._named(place) if self.select(found) == [place]]
        if named or self.elements[place].name in ITEMS:
            return named[:1]
        return [found for found in self._by_kind(place) if self.select(found) == [place]][:2]

    def selectors_for_its_like(self, place: str) -> Iterator[str]:
        """Yields selectors for the row of elements, such as a list's items, that this is one of or a part of."""
        for selector in self._by_kind(place):
            matches = self.select(selector)
            is_item = self.elements[place].name in ITEMS
            if (is_item or len(matches) > 1) and len({match.count(SEPARATOR) for match in matches}) == 1:
                yield selector

    def _named(self, place: str) -> Iterator[str]:
        for attribute in (*ANCHORS, "name"):
            name = self.get(place, attribute) or ""
            if _is_stable(name):
                yield f"#{name}" if attribute == "id" else f"[{attribute}='{name}']"

    def _by_kind(self, place: str) -> Iterator[str]:
        """An element's first class says what it is. Later ones tend to say what state it is in."""
        kinds = [f".{name}" for name in self.classes(place)[:1] if _is_stable(name) and not LAYOUT.fullmatch(name)]
        tag = self.elements[place].name
        anchor = self._anchor_around(place)
        if anchor is None:
            yield from kinds
            return
        by_tag = []
        if tag != "div" or not kinds:
            by_tag = [f"{anchor} {tag}", f"{anchor} > {tag}"]
        by_class = [f"{anchor} {kind}" for kind in kinds]
        if tag in ITEMS:
            yield from by_tag + by_class
        else:
            yield from by_class + by_tag

    def _anchor_around(self, place: str) -> str | None:
        """Returns the selector of the nearest ancestor that has a name of its own."""
        for ancestor in list(self.lineage(place))[1:]:
            for selector in self._named(ancestor):
                if self.select(selector) == [ancestor]:
                    return selector
        return None
