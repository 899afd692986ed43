"""Rebuilds a page at one moment from an inspection's facts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from bs4 import BeautifulSoup, Tag
from soupsieve import SelectorSyntaxError

from scoring.model.observations import SEPARATOR, Facts
from scoring.strengthening.pages.locators import Locator

TOP = "page"
"""This is the document of the test's own tab."""
REQUESTS = "requests > "
DIALOGS = "dialogs > "
LOCATION = f"{TOP} > @location"
TIMERS_SET = f"{TOP} > html > @~timers"
ELEMENT = re.compile(rf"({TOP}(?: [\d.]+)?(?: > frame \d+)*) > html\b")
# These hold a page rather than a result.
WHOLE_PAGE = ("html", "head", "body", "main")
# A large page is searched only from the elements that such a beginning names.
STARTS_WITH_A_NAME = re.compile(r"(#[\w-]+|\.[\w-]+|\[[\w-]+='[^']*'\])( [^,+~]+)?")


def split_fact(fact: str) -> tuple[str, str]:
    """Returns the fact's place and its property."""
    place, _, name = fact.rpartition(f"{SEPARATOR}@")
    return place, name


def document_of(place: str) -> str:
    """Returns the tab, with any frames, that an element is in. A document is in itself."""
    found = ELEMENT.match(place)
    return found[1] if found else place


def are_nested(ours: Iterable[str], theirs: Collection[str]) -> bool:
    """Tells whether some place of ours is one of theirs, lies within one, or holds one."""
    return any(a == b or a.startswith(b + SEPARATOR) or b.startswith(a + SEPARATOR) for a in ours for b in theirs)


class Page:
    """A page has the documents of all tabs and frames. An element goes by its place."""

    def __init__(self, facts: Facts, *, is_playwrights: bool = False, is_served: bool = False) -> None:
        self.facts = facts
        self.is_playwrights = is_playwrights
        """Playwright finds and reads elements otherwise than Selenium."""
        self.is_served = is_served
        self.found: dict[Locator, list[str]] = {}
        """`finding.py` keeps its answers here."""
        self._selected: dict[tuple[str, str], list[str]] = {}
        self._documents: dict[str, BeautifulSoup] = defaultdict(lambda: BeautifulSoup("", "html.parser"))

    def get(self, place: str, name: str) -> str | None:
        return self.facts.get(f"{place}{SEPARATOR}@{name}")

    def classes(self, place: str) -> list[str]:
        return (self.get(place, "class") or "").split()

    def content(self, place: str) -> str | None:
        """Returns all text in the element, shown or not, with no line breaks."""
        content = self.get(place, "~content")
        return self.get(place, "~shown") if content is None else content

    def text(self, place: str) -> str | None:
        """Returns the text as the test's driver reads it."""
        return self.content(place) if self.is_playwrights else self.get(place, "~shown")

    def is_visible(self, place: str) -> bool:
        return self.get(place, "~visible") == "true"

    @property
    def is_open(self) -> bool:
        return not (self.facts.get(LOCATION) or "about:").startswith("about:")

    @cached_property
    def events(self) -> dict[str, str]:
        """Returns the dialogs and the requests so far, in order."""
        facts = self.facts.items()
        return {fact: value for fact, value in facts if value is not None and fact.startswith((DIALOGS, REQUESTS))}

    @cached_property
    def elements(self) -> dict[str, Tag]:
        properties: dict[str, dict[str, str]] = {}
        for fact, value in self.facts.items():
            if value is not None and ELEMENT.match(fact):
                place, name = split_fact(fact)
                properties.setdefault(place, {})[name] = value
        found: dict[str, Tag] = {}
        for place in sorted(properties, key=lambda p: (p.count(SEPARATOR), int(properties[p].get("~position", 0)))):
            parent, _, name = place.rpartition(SEPARATOR)
            document = self._documents[document_of(place)]
            found[place] = document.new_tag(re.split(r"[#\[ ]", name)[0], attrs=properties[place] | {"~place": place})
            found.get(parent, document).append(found[place])
        return found

    def select(self, selector: str, document: str = TOP) -> list[str]:
        if (selector, document) not in self._selected:
            try:
                matches = self._matches(selector, document) if self.elements else []
            except (SelectorSyntaxError, NotImplementedError):
                matches = []
            self._selected[selector, document] = list(dict.fromkeys(str(element["~place"]) for element in matches))
        return self._selected[selector, document]

    def lineage(self, place: str) -> Iterator[str]:
        """Yields the element and its ancestors, short of those that hold the whole page."""
        while place in self.elements and self.elements[place].name not in WHOLE_PAGE:
            yield place
            place = place.rpartition(SEPARATOR)[0]

    def texts_within(self, place: str) -> list[str]:
        element = self.elements[place]
        return [str(inner["text"]) for inner in (element, *element.find_all()) if inner.has_attr("text")]

    def _matches(self, selector: str, document: str) -> list[Tag]:
        start = STARTS_WITH_A_NAME.fullmatch(selector)
        if start is None:
            return list(self._documents[document].select(selector))
        named = self._by_name.get((document, start[1]), [])
        if not start[2]:
            return named
        return [inner for element in named for inner in element.select(f":scope{start[2]}")]

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Tag]]:
        named = defaultdict(list)
        for document, soup in self._documents.items():
            for element in soup.find_all():
                names = [f"[{name}='{value}']" for name, value in element.attrs.items() if name[0] != "~"]
                names += [f".{name}" for name in self.classes(str(element["~place"]))]
                for name in (*names, f"#{element.get('id')}"):
                    named[document, name].append(element)
        return named
