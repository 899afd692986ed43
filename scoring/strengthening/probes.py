"""The questions that an assertion can put to a page, and their answers according to a survey."""

import json
import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from scoring.flow.facts import HOLE
from scoring.mutation.observations import SEPARATOR
from scoring.strengthening.page import PLAIN_NAME, Page, is_within, split_fact

Answer = str | bool | int | tuple[str | bool, ...] | None
"""None where there is none to give: no such element, or more than an assertion should spell out."""

LONGEST_TEXT = 120
MOST_LINES = 3
MOST_ITEMS = 10
MOST_PARTS = 6
LEVELS_UP = 3
STORAGE = re.compile(rf"page{SEPARATOR}(localStorage|sessionStorage){SEPARATOR}([\w.:-]+)")
TAG_WORDS = {
    "li": "item",
    "tr": "row",
    "td": "cell",
    "p": "text",
    "span": "text",
    "div": "item",
    "a": "link",
    "img": "image",
}
# A browser resolves or rewrites the others.
PLAIN_ATTRIBUTE = re.compile(r"(data|aria)-[\w-]+|placeholder|title|alt|type|role|min|max")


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


class Probe(NamedTuple):
    aspect: Aspect
    selector: str
    """CSS or, for what is stored, the key."""
    detail: str = ""
    """The class, the attribute or the storage area."""
    many: bool = False

    @property
    def names(self) -> list[str]:
        """Those in the selector, as a requirement might write them."""
        if self.aspect is Aspect.STORED:
            return [self.selector]
        return ["".join(found) for found in re.findall(r"[#.]([\w-]+)|='([\w-]+)'", self.selector)]

    @property
    def words(self) -> str:
        """What to call its subject, as in `todo list items`."""
        tag = re.search(r" (\w+)$", self.selector)
        name = self.names[-1] + (f" {TAG_WORDS.get(tag[1], tag[1])}" if tag else "")
        words = " ".join(dict.fromkeys(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())))
        return words + "s" * (self.many and not words.endswith("s")) + "es" * (self.many and words.endswith("ss"))

    def places(self, page: Page) -> list[str]:
        return [] if self.aspect is Aspect.STORED else page.select(self.selector)

    def ask(self, page: Page) -> Answer:
        if self.aspect is Aspect.STORED:
            return page.get(SEPARATOR.join(["page", self.detail, self.selector]), "value") or False
        answers = [self._of(page, place) for place in self.places(page)]
        if self.aspect is Aspect.COUNT:
            return len(answers)
        if self.many:
            return None if None in answers else tuple(answer for answer in answers if answer is not None)
        return answers[0] if answers else None

    def can_be_written(self, page: Page) -> bool:
        """The answer is whole and short, and is not a part of the page with many things in it."""
        answer = self.ask(page)
        texts = texts_in(answer)
        parts = (sum(is_within(inner, place) for inner in page.elements) for place in self.places(page))
        return not (
            answer is None
            or (isinstance(answer, tuple) and len(answer) > MOST_ITEMS)
            or sum(map(len, texts)) > LONGEST_TEXT
            or any(text.count("\n") >= MOST_LINES or "<time>" in text or f"{HOLE}" in text[-10:] for text in texts)
            or (self.aspect is Aspect.TEXT and any(count > MOST_PARTS for count in parts))
        )

    def _of(self, page: Page, place: str) -> str | bool | None:
        match self.aspect:
            case Aspect.TEXT:
                return page.get(place, "~shown")
            case Aspect.VALUE | Aspect.ATTRIBUTE:
                return page.get(place, self.detail or "value")
            case Aspect.CLASS:
                return self.detail in page.classes(place)
            case Aspect.ENABLED:
                return page.get(place, "disabled") is None
        return page.get(place, "checked" if self.aspect is Aspect.SELECTED else "~visible") == "true"


def texts_in(answer: Answer) -> list[str]:
    return [item for item in (answer if isinstance(answer, tuple) else [answer]) if isinstance(item, str)]


def stored_data(text: str) -> list[object] | dict[str, object] | None:
    """Where the text is a list or an object in JSON."""
    try:
        data = json.loads(text)
    except ValueError:
        return None
    return data if isinstance(data, list | dict) else None


def probes_for(fact: str, page: Page, other: Page) -> Iterator[Probe]:
    """Those that might tell the two pages apart by this fact. They are in the terms of the first, where it has any."""
    place, name = split_fact(fact)
    if stored := STORAGE.fullmatch(place):
        yield Probe(Aspect.STORED, stored[2], stored[1])
    elif place not in page.elements or place not in other.elements:
        having = page if place in page.elements else other
        for selector in having.selectors_for_its_like(place) if name == "~visible" and place in having.elements else ():
            yield from (Probe(aspect, selector, many=True) for aspect in (Aspect.TEXT, Aspect.COUNT))
    else:
        for aspect, detail in _aspects(place, name, page, other):
            for around in islice(page.lineage(place), LEVELS_UP if aspect is Aspect.TEXT else 1):
                if own := page.selector_for(around):
                    yield Probe(aspect, own, detail)
                yield from (Probe(aspect, found, detail, many=True) for found in page.selectors_for_its_like(around))


def _aspects(place: str, name: str, page: Page, other: Page) -> Iterator[tuple[Aspect, str]]:
    plain = {"~shown": Aspect.TEXT, "~visible": Aspect.VISIBLE, "checked": Aspect.SELECTED}
    is_field = page.elements[place].name in ("input", "select", "textarea", "button")
    if name in plain:
        yield plain[name], ""
    elif name in ("value", "disabled") and is_field:
        yield Aspect.VALUE if name == "value" else Aspect.ENABLED, ""
    elif name == "class":
        changed = set(page.classes(place)) ^ set(other.classes(place))
        yield from ((Aspect.CLASS, token) for token in sorted(changed) if PLAIN_NAME.fullmatch(token))
    elif PLAIN_ATTRIBUTE.fullmatch(name):
        yield Aspect.ATTRIBUTE, name
