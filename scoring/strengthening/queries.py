"""A query is a question that an assertion can put to a page. An inspection's facts give its answer."""

import json
import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from scoring.model.data_flow import HOLE
from scoring.model.observations import SEPARATOR
from scoring.strengthening.page import ITEMS, PLAIN_NAME, Page, split_fact

Answer = str | bool | int | tuple[str | bool, ...] | None
"""An answer is None where there is none to give, as when there is no such element."""

LONGEST_TEXT = 160
MOST_LINES = 3
MOST_ITEMS = 10
MOST_KEYS = 5
LEVELS_UP = 3
STORAGE = re.compile(rf"page{SEPARATOR}(localStorage|sessionStorage){SEPARATOR}([\w.:-]+)")
WORDS = {"btn": "button", "msg": "message", "tr": "row", "td": "cell", "a": "link", "img": "image"}
FIELDS = ("input", "select", "textarea")
PLAIN_TAGS = ("li", "div", "span", "p")
# A browser resolves or rewrites the others.
PLAIN_ATTRIBUTE = re.compile(r"(data|aria)-[\w-]+|placeholder|title|alt|type|role|min|max|style")


class Aspect(StrEnum):
    TEXT = "text"
    VALUE = "value"
    SELECTED = "selected"
    ENABLED = "enabled"
    VISIBLE = "visible"
    COUNT = "count"
    CLASS = "class"
    ATTRIBUTE = "attribute"
    STORED = "stored"


class Query(NamedTuple):
    aspect: Aspect
    selector: str
    """This is a CSS selector. For what is stored, it is the key, or the keys with spaces between."""
    detail: str = ""
    """This names the class, the attribute or the storage area."""
    many: bool = False

    @property
    def names(self) -> list[str]:
        """Returns the names in the selector, as a requirement might write them."""
        if self.aspect is Aspect.STORED:
            return self.selector.split()
        return ["".join(found) for found in re.findall(r"[#.]([\w-]+)|='([\w-]+)'", self.selector)]

    @property
    def words(self) -> str:
        """Returns what to call the query's subject, as in `todo list items`."""
        if self.aspect is Aspect.STORED and self.many:
            return "values"
        tags = ["item" if tag in PLAIN_TAGS else tag for tag in re.findall(r" (\w+)$", self.selector)]
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join([self.names[-1], *tags])).lower()
        words = " ".join(dict.fromkeys(WORDS.get(word, word) for word in re.findall(r"[^\W_]+", name)))
        if self.many:
            words += _plural_ending(words)
        return re.sub(r"(?<=[^aeiou])y elements$", "ies", words)

    def places(self, page: Page) -> list[str]:
        return [] if self.aspect is Aspect.STORED else page.select(self.selector)

    def ask(self, page: Page) -> Answer:
        """Returns the page's answer. For a key that is not stored, it is False."""
        if self.aspect is Aspect.STORED:
            values = (page.get(SEPARATOR.join(["page", self.detail, key]), "value") for key in self.names)
            answers: list[str | bool | None] = [False if value is None else value for value in values]
        else:
            answers = [self._answer_at(page, place) for place in self.places(page)]
        if self.aspect is Aspect.COUNT:
            return len(answers)
        if not self.many:
            return answers[0] if answers else None
        if None in answers:
            return None
        return tuple(answer for answer in answers if answer is not None)

    def is_fit_to_assert(self, page: Page) -> bool:
        """Tells whether the answer is whole and short, and a user could see it."""
        answer = self.ask(page)
        texts = texts_in(answer)
        return not (
            answer is None
            or (isinstance(answer, tuple) and len(answer) > MOST_ITEMS)
            or sum(map(len, texts)) > LONGEST_TEXT
            or any(text.count("\n") >= MOST_LINES or "<time>" in text or HOLE in text[-10:] for text in texts)
            or (self.aspect is Aspect.STORED and self.many and any(map(stored_data, texts)))
            or (self.many and self._is_no_row(page))
            or not all(self._makes_sense(page, place) for place in self.places(page))
        )

    def _is_no_row(self, page: Page) -> bool:
        """A selector finds no row if it finds one element alone, or by a plain tag two that have names of their own."""
        places = self.places(page)
        is_by_tag = self.selector.rpartition(" ")[2] in ("div", "span", "p")
        if len(places) == 1 and self.aspect is not Aspect.COUNT and page.elements[places[0]].name not in ITEMS:
            return True
        return is_by_tag and 0 < len(places) <= 2 and any(page.has_a_name(place) for place in places)

    def _makes_sense(self, page: Page, place: str) -> bool:
        is_visible = page.get(place, "~visible") == "true"
        texts = page.texts_within(place)
        match self.aspect:
            case Aspect.TEXT:  # not a region of the page, nor words that only look joined
                shown = page.get(place, "~shown") or ""
                is_joined = len(texts) > 1 and "".join(texts) == shown
                element = page.elements[place]
                has_controls = element.name in FIELDS or (len(texts) > 1 and element.find(["button", "select"]))
                is_a_frame = (len(texts) > 1 or self.selector.endswith(" div")) and page.has_named_texts(place)
                return (
                    len(texts) <= MOST_LINES
                    and not (is_joined or has_controls or is_a_frame)
                    and (is_visible or not texts)
                )
            case Aspect.VISIBLE:  # what is empty has no size, and is better called empty
                return is_visible or bool(texts)
            case Aspect.VALUE:
                return is_visible and page.get(place, "checked") is None
            case Aspect.CLASS:  # an element's first class is better used to find it
                return not (
                    self.many and page.classes(place)[:1] == [self.detail] and self.selector.endswith(PLAIN_TAGS[1:])
                )
            case Aspect.ATTRIBUTE if self.detail == "style":  # lengths follow from the layout
                return is_visible and not re.search(r"px|display|visibility|url\(", page.get(place, "style") or "")
        return is_visible

    def _answer_at(self, page: Page, place: str) -> str | bool | None:
        match self.aspect:
            case Aspect.TEXT:
                return page.get(place, "~shown")
            case Aspect.VALUE | Aspect.ATTRIBUTE:
                return page.get(place, self.detail or "value")
            case Aspect.CLASS:
                return self.detail in page.classes(place)
            case Aspect.ENABLED:
                return page.get(place, "disabled") is None
            case Aspect.SELECTED:
                return page.get(place, "checked") == "true"
        return page.get(place, "~visible") == "true"


def _plural_ending(words: str) -> str:
    if re.search(r"[^\dsxyh]$", words):
        return "s"
    if words.endswith("s"):
        return ""
    return " elements"


def texts_in(answer: Answer) -> list[str]:
    items = answer if isinstance(answer, tuple) else (answer,)
    return [item for item in items if isinstance(item, str)]


def stored_data(text: str) -> list[object] | dict[str, object] | None:
    """Returns the list or the object that the text holds in JSON, or None if it holds neither."""
    try:
        data = json.loads(text)
    except ValueError:
        return None
    return data if isinstance(data, list | dict) else None


def queries_for(fact: str, page: Page, other: Page) -> Iterator[Query]:
    """Yields the queries that might tell the two pages apart by this fact.

    They are in the terms of the first page, where it has the element.
    """
    place, name = split_fact(fact)
    if stored := STORAGE.fullmatch(place):
        yield from _of_storage(stored[1], stored[2], page)
    elif place in page.elements and place in other.elements:
        yield from _of_shared_element(place, name, page, other)
    elif name == "~visible" and place in page.elements:
        yield from _of_row(place, page)
    elif name == "~visible" and place in other.elements:
        yield from _of_row(place, other)


def _of_shared_element(place: str, name: str, page: Page, other: Page) -> Iterator[Query]:
    for aspect, detail in _aspects(place, name, page, other):
        levels = LEVELS_UP if aspect is Aspect.TEXT else 1
        for around in islice(page.lineage(place), levels):
            if aspect is not Aspect.COUNT:
                yield from (Query(aspect, found, detail) for found in page.selectors_for(around))
            if aspect is not Aspect.VISIBLE:
                yield from (Query(aspect, row, detail, many=True) for row in page.selectors_for_its_like(around))


def _of_row(place: str, page: Page) -> Iterator[Query]:
    """An element that only one page has changes the texts and the length of its row."""
    for selector in page.selectors_for_its_like(place):
        yield Query(Aspect.TEXT, selector, many=True)
        yield Query(Aspect.COUNT, selector, many=True)


def _of_storage(area: str, key: str, page: Page) -> Iterator[Query]:
    """A key that only a mutant uses is no part of the application."""
    entries = (STORAGE.fullmatch(split_fact(fact)[0]) for fact, value in page.facts.items() if value is not None)
    keys = sorted(entry[2] for entry in entries if entry and entry[1] == area)
    yield Query(Aspect.STORED, key, area)
    if key in keys and 1 < len(keys) <= MOST_KEYS:
        yield Query(Aspect.STORED, " ".join(keys), area, many=True)


def _aspects(place: str, name: str, page: Page, other: Page) -> Iterator[tuple[Aspect, str]]:
    plain = {"~shown": Aspect.TEXT, "~visible": Aspect.VISIBLE, "checked": Aspect.SELECTED}
    is_field = page.elements[place].name in (*FIELDS, "button")
    if name in plain:
        yield plain[name], ""
    elif name == "value" and is_field:
        yield Aspect.VALUE, ""
    elif name == "disabled" and is_field:
        yield Aspect.ENABLED, ""
    elif name == "class":
        changed = set(page.classes(place)) ^ set(other.classes(place))
        yield from ((Aspect.TEXT, ""), (Aspect.COUNT, ""))  # to find an element by its class checks that too
        yield from ((Aspect.CLASS, token) for token in sorted(changed) if PLAIN_NAME.fullmatch(token))
    elif PLAIN_ATTRIBUTE.fullmatch(name):
        yield Aspect.ATTRIBUTE, name
